import type { Link } from '../../link/link.ts';
import { Mux } from './mux.ts';

/** The streams that the extension opens from outside the page, on dsh's socket. */
export class OwnStreams {
  readonly #link: Link;
  readonly #cancels = new Map<string, () => void>();

  constructor(link: Link) {
    this.#link = link;
    link.dialed.on(() => this.#cancels.clear());
  }

  open(id: string, endpoint: string, args: object): void {
    const { carrier, reported } = this.#link;
    // A second `$events` stream would be a silent client that holds up approvals.
    if (!(carrier instanceof Mux) || typeof endpoint !== 'string' || !endpoint.includes('/')) return;
    const report = (frame: string) => reported.emit(`{"stream":${JSON.stringify(id)},"frame":${frame}}`);
    this.#cancels.set(id, carrier.open(endpoint, args, report));
  }

  cancel(id: string): void {
    this.#cancels.get(id)?.();
    this.#cancels.delete(id);
  }
}
