import { poll, type Truthy } from '../poll.ts';

interface WaitOptions {
  timeout?: number;
}

/** What a test can do in every engine. A selector may enter an open shadow root with ` >>> `. */
export interface Tab {
  goto(url: string): Promise<void>;
  /** Runs `fn` in the page's own world. Arguments and result travel as JSON. */
  evaluate<Args extends unknown[], Result>(
    fn: (...args: Args) => Result,
    ...args: Args
  ): Promise<Awaited<Result>>;
  /** Waits for an element, or for a truthy result of `fn`, which it returns. */
  waitFor(selector: string, options?: WaitOptions): Promise<unknown>;
  waitFor<Args extends unknown[], Result>(
    fn: (...args: Args) => Result,
    options?: WaitOptions,
    ...args: Args
  ): Promise<Truthy<Awaited<Result>>>;
  /** Waits for the element and gives it a trusted click. */
  click(selector: string): Promise<void>;
  /** Waits for the element and types into it. `\n` presses Enter. */
  type(selector: string, text: string): Promise<void>;
  screenshot(path: string): Promise<void>;
  close(): Promise<void>;
}

export interface Engine<EngineTab extends Tab = Tab> {
  newTab(url?: string): Promise<EngineTab>;
  close(): Promise<void>;
}

/** The source of a page expression for the first element that `selector` matches. */
export const elementExpression = (selector: string) =>
  `document.${selector
    .split('>>>')
    .map((part) => `querySelector(${JSON.stringify(part.trim())})`)
    .join('?.shadowRoot?.')}`;

interface TabDriver extends Omit<Tab, 'evaluate' | 'waitFor'> {
  run(expression: string): Promise<unknown>;
}

/** Adds to an engine's own commands what is the same in all. It polls from outside: hidden tabs slow timers. */
export function createTab({ run, ...driver }: TabDriver): Tab {
  const call = (fn: unknown, args: unknown[]) => run(`(${fn})(...${JSON.stringify(args)})`);
  const waitFor = (condition: unknown, { timeout }: WaitOptions = {}, ...args: unknown[]) =>
    poll(
      [condition, ...args].join(' '),
      () =>
        typeof condition === 'string' ? run(`!!${elementExpression(condition)}`) : call(condition, args),
      timeout,
    );
  return {
    ...driver,
    evaluate: ((fn, ...args) => call(fn, args)) as Tab['evaluate'],
    waitFor: waitFor as Tab['waitFor'],
    click: (selector) => waitFor(selector).then(() => driver.click(selector)),
    type: (selector, text) => waitFor(selector).then(() => driver.type(selector, text)),
  };
}
