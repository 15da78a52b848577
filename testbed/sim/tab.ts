import { createContext, type Script } from 'node:vm';

export const ORIGIN = 'http://127.0.0.1:3080';

/** Just enough of a browser tab for dsh's client and the page script, in a realm of its own. */
export class SimulatedTab {
  readonly window: Record<string, unknown> & EventTarget;
  readonly document = Object.assign(new EventTarget(), {
    baseURI: `${ORIGIN}/`,
    hidden: false,
    querySelector: () => null,
    querySelectorAll: () => [],
  });
  /** What the page logged as a warning of ours, or threw from a timer. */
  readonly complaints: unknown[] = [];
  timersFired = 0;
  #frozenUntil = 0;

  constructor(globals: object, random: () => number) {
    const events = new EventTarget();
    // This realm is no browser, so what it lacks is no gap to fill.
    events.addEventListener('dsh-lifeline:may:engine-gaps', (question) => question.preventDefault());
    const stored = new Map<string, string>();
    const timers = new Map<number, ReturnType<typeof setTimeout>>();
    let timerIds = 0;
    const schedule =
      (repeats: boolean) =>
      (task: () => void, ms = 0) => {
        const id = ++timerIds;
        const fire = () => {
          const frozenFor = this.#frozenUntil - Date.now();
          if (frozenFor > 0 || repeats) timers.set(id, setTimeout(fire, frozenFor > 0 ? frozenFor : ms));
          else timers.delete(id);
          if (frozenFor > 0) return;
          this.timersFired++;
          task();
        };
        timers.set(id, setTimeout(fire, ms));
        return id;
      };
    const cancel = (id: number) => clearTimeout(timers.get(id));
    const quiet = () => {};

    this.window = createContext({
      ...{ AbortController, AbortSignal, Event, EventTarget, CustomEvent, MessageEvent, CloseEvent, Date },
      ...{ URL, URLSearchParams, Request, crypto, queueMicrotask, structuredClone, performance },
      setTimeout: schedule(false),
      setInterval: schedule(true),
      clearTimeout: cancel,
      clearInterval: cancel,
      addEventListener: events.addEventListener.bind(events),
      removeEventListener: events.removeEventListener.bind(events),
      dispatchEvent: events.dispatchEvent.bind(events),
      EventSource: class {},
      console: {
        ...{ log: quiet, debug: quiet, error: quiet },
        warn: (...words: unknown[]) =>
          String(words[0]).startsWith('[Lifeline]') && this.complaints.push(words),
      },
      document: this.document,
      location: new URL(ORIGIN),
      navigator: { onLine: true },
      localStorage: { getItem: (key: string) => stored.get(key) ?? null, setItem: stored.set.bind(stored) },
      seededRandom: random,
      ...globals,
    }) as SimulatedTab['window'];
  }

  run(script: Script): void {
    script.runInContext(this.window);
  }

  /** No timer fires for this long, as when the device sleeps or the main thread is busy. */
  freeze(ms: number): void {
    this.#frozenUntil = Date.now() + ms;
  }

  setHidden(hidden: boolean): void {
    this.document.hidden = hidden;
    this.document.dispatchEvent(new Event('visibilitychange'));
  }
}
