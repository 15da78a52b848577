import type { Emitter } from './emitter.ts';
import { poll } from './poll.ts';
import { warn } from './warn.ts';

// biome-ignore lint/suspicious/noExplicitAny: the one type that every function is assignable to
type AnyFunction = (...args: any[]) => any;

/** `proceed` calls the original function, with the same arguments unless it is given others. */
export type Hook<Fn extends AnyFunction> = (
  proceed: (args?: Parameters<Fn>) => ReturnType<Fn>,
  args: Parameters<Fn>,
  self: unknown,
) => ReturnType<Fn>;

/** Each wrapper whose scope has ended, with what it wrapped. */
const spent = new WeakMap<AnyFunction, AnyFunction>();

/**
 * A lifetime for code that runs inside dsh's page. Whatever is registered through a scope is undone when it
 * ends, and a throw in it goes to `onError`, never into dsh.
 */
export class Scope {
  readonly #life = new AbortController();
  readonly signal = this.#life.signal;
  readonly #onError: (error: unknown) => void;

  constructor(onError = warn) {
    this.#onError = onError;
  }

  end(): void {
    this.#life.abort();
  }

  onEnd(undo: () => void): void {
    this.signal.addEventListener('abort', undo, { once: true });
  }

  guard<Args extends unknown[], Result = unknown>(
    task: (...args: Args) => Result,
  ): (...args: Args) => Result | undefined {
    return (...args) => {
      if (this.signal.aborted) return;
      try {
        const result = task(...args);
        if (result instanceof Promise) result.catch(this.#onError);
        else return result;
      } catch (error) {
        this.#onError(error);
      }
    };
  }

  on<Args extends unknown[]>(source: Emitter<Args>, listener: NoInfer<(...args: Args) => unknown>): void {
    source.on(this.guard(listener), this.signal);
  }

  listen(target: EventTarget, type: string, listener: (event: Event) => unknown): void {
    target.addEventListener(type, this.guard(listener), { signal: this.signal });
  }

  after(ms: number, task: () => unknown): void {
    setTimeout(this.guard(task), ms);
  }

  /** Starts a `poll`, and gives the way to have it look now. */
  poll(look: () => number): () => void {
    const lookNow = poll(this.guard(look), this.signal);
    this.after(0, lookNow);
    return lookNow;
  }

  /** Puts `hook` around a method. If the hook itself throws, the caller gets what the original gives. */
  wrap<Key extends string, Owner extends Record<Key, AnyFunction>>(
    owner: Owner,
    key: Key,
    hook: Hook<Owner[Key]>,
  ): void {
    const original = owner[key];
    const wrapper = new Proxy(original, {
      apply: (_target, self, args: Parameters<Owner[Key]>) => {
        if (this.signal.aborted) return Reflect.apply(original, self, args);
        let outcome: { value: unknown } | { error: unknown } | undefined;
        const proceed = (given = args) => {
          try {
            const value = Reflect.apply(original, self, given);
            outcome = { value };
            return value;
          } catch (error) {
            outcome = { error };
            throw error;
          }
        };
        try {
          return hook(proceed, args, self);
        } catch (error) {
          if (!(outcome && 'error' in outcome && outcome.error === error)) this.#onError(error);
          if (!outcome) return proceed();
          if ('error' in outcome) throw outcome.error;
          return outcome.value;
        }
      },
    });
    if (!Reflect.set(owner, key, wrapper)) throw new TypeError(`${key} is read-only`);
    // Under someone else's later wrapper ours has to stay, and only passes calls through.
    this.onEnd(() => {
      spent.set(wrapper, original);
      while (spent.has(owner[key]) && Reflect.set(owner, key, spent.get(owner[key])));
    });
  }
}
