import type { Scope } from '../util/scope.ts';
import { tapConstructor } from '../util/tap-constructor.ts';

/** The HTTP stream over which dsh tells each tab to reload a plugin. */
export class PluginFeed {
  /** dsh's own object. Once closed, it is only the place where dsh listens. */
  readonly #listened: EventSource;
  readonly #Source: typeof EventSource;
  #source: EventSource | undefined;

  constructor(source: EventSource, Source: typeof EventSource) {
    this.#listened = this.#source = source;
    this.#Source = Source;
  }

  /** Two hosts can share an origin under different paths. */
  get url(): string {
    return this.#listened.url;
  }

  deliver(data: string): void {
    this.#listened.dispatchEvent(new MessageEvent('message', { data }));
  }

  connect(onData?: (data: string) => void): void {
    this.disconnect();
    this.#source = new this.#Source(this.url);
    this.#source.onmessage = ({ data }) => {
      this.deliver(data);
      onData?.(data);
    };
  }

  disconnect(): void {
    this.#source?.close();
    this.#source = undefined;
  }
}

export function tapPluginFeed(scope: Scope, onFeed: (feed: PluginFeed) => void): void {
  const Source: typeof EventSource = tapConstructor(
    'EventSource',
    scope.guard((source) => source.url.endsWith('/plugins/events') && onFeed(new PluginFeed(source, Source))),
  );
}
