import type { Link } from '../../link/link.ts';
import type { TappedSocket } from '../../link/socket-tap.ts';
import type { Carrier } from '../../link/wire.ts';
import { within } from '../../util/async.ts';
import { deltaSampler, readInBatches } from '../deltas.ts';
import { isReported, readHead } from './frames.ts';

/** The host greets a new socket with one frame for each loaded session, all at once. */
const GREETING_GAP_MS = 150;

/**
 * Follows the socket that carries session events. That socket only receives, so it is checked against a
 * witness: a second socket, whose greeting tells how far each session really is.
 */
export class Feed implements Carrier {
  readonly socket: TappedSocket;
  /** The questions and approvals that the host has sent on this socket. */
  readonly requestIds = new Set<string>();
  readonly #link: Link;
  readonly #lastSeqs = new Map<string, number>();
  readonly #isSampled = deltaSampler();
  readonly #catchUp: () => void;
  /** When a turn ended with none after it, so that the other socket owes word that the session is idle. */
  #idleAt: number | undefined;

  constructor(socket: TappedSocket, link: Link) {
    this.socket = socket;
    this.#link = link;
    this.#catchUp = readInBatches(socket, this.#read.bind(this));
  }

  /** The host no longer has this session in memory, so a witness will not hear of it. */
  unloaded(sessionId: string): void {
    this.#newest.delete(sessionId);
  }

  lastSeq(sessionId: string): number | undefined {
    return this.#newest.get(sessionId);
  }

  async hostHasMore(sessionId: string, seq: number): Promise<boolean> {
    // While the whole socket is silent, `check` asks the same.
    if (Date.now() - this.socket.heardAt > 2 * this.#link.patience.ms) return false;
    return ((await this.#witness())?.get(sessionId) ?? seq) > seq;
  }

  async check(): ReturnType<Carrier['check']> {
    if (this.#isStatusOverdue()) return 'dead';
    const heard = this.socket.nextFrame();
    const greeting = await this.#witness();
    if (greeting && this.#agreesWith(greeting)) return 'alive';
    // What the witness knows may still be on its way to dsh's socket. The wait for that began with the greeting.
    if (await within(greeting ? this.#link.patience.ms - GREETING_GAP_MS : 0, heard)) return 'alive';
    if (!greeting) return 'unknown';
    return this.#agreesWith(greeting) ? 'alive' : 'dead';
  }

  /** Each session's newest event. */
  get #newest(): Map<string, number> {
    this.#catchUp();
    return this.#lastSeqs;
  }

  #read(text: string, isDelta: boolean): void {
    const head = readHead(text);
    if (!head) return;
    if (head.sessionId && head.seq !== undefined) this.#lastSeqs.set(head.sessionId, head.seq);
    if (head.topic?.startsWith('turn/')) this.#idleAt = head.topic === 'turn/end' ? Date.now() : undefined;
    if (head.method.endsWith('/requested')) this.requestIds.add(head.rpcId);
    const wanted =
      head.method === 'session/event' ? this.#isSampled(head.sessionId ?? '', isDelta) : isReported(head);
    if (wanted) this.#link.reported.emit(text);
  }

  /** The status socket greets nobody, so it can be judged only by what it fails to say. */
  #isStatusOverdue(): boolean {
    const idleAt = this.#idleAt;
    const { patience, sockets } = this.#link;
    if (idleAt === undefined || Date.now() - idleAt < 3 * patience.ms) return false;
    this.#idleAt = undefined;
    return sockets.some(({ heardAt }) => heardAt < idleAt - patience.ms);
  }

  #agreesWith(greeting: Map<string, number>): boolean {
    const seen = this.#newest;
    return (
      [...greeting].every(([id, seq]) => seq <= (seen.get(id) ?? Number.NEGATIVE_INFINITY)) &&
      // A host that has none of our sessions loaded is a new process. A few missing may just be late.
      (seen.size === 0 || [...seen.keys()].some((id) => greeting.has(id)))
    );
  }

  async #witness(): Promise<Map<string, number> | undefined> {
    const { patience, Socket } = this.#link;
    const greeting = new Map<string, number>();
    const dialedAt = Date.now();
    const witness = new Socket(this.socket.raw.url);
    const greeted = new Promise<boolean>((resolve) => {
      let gap: ReturnType<typeof setTimeout>;
      const endAfter = (ms: number) => {
        clearTimeout(gap);
        gap = setTimeout(() => resolve(true), ms);
      };
      witness.onopen = () => {
        patience.observeDial(dialedAt);
        endAfter(patience.ms);
      };
      witness.onmessage = ({ data }) => {
        const head = readHead(String(data));
        if (head?.method !== 'session/subscribed' || !head.sessionId || head.seq === undefined) return;
        greeting.set(head.sessionId, head.seq);
        endAfter(GREETING_GAP_MS);
      };
      witness.onclose = () => resolve(false);
    });
    const complete = await within(3 * patience.ms, greeted);
    witness.close();
    return complete ? greeting : undefined;
  }
}
