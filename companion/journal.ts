import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { type CallOutput, JOURNAL_PAGE, UnloggedCall } from '../lib/companion/protocol.ts';
import type { Core } from './core.ts';
import { type Chunk, endsWell, isChat, type ModelCall } from './dsh.ts';
import { wrapModelCalls } from './evidence.ts';
import { readIfThere, replaceFile } from './files.ts';
import { journalPath } from './places.ts';

export const JOURNAL_CALLS = 5000;
const START = 'start';

const Line = v.pipe(v.string(), v.parseJson(), UnloggedCall);
const lineOf = (call: UnloggedCall) => `\n${JSON.stringify(call)}`;

/** The newest calls, one to a line. Each line begins with its break, so one cut short by a crash spoils no other. */
export class Journal {
  readonly #path: string;
  #calls: UnloggedCall[] = [];
  #lines = 0;

  constructor(path: string) {
    this.#path = path;
  }

  load(): void {
    const lines = readIfThere(this.#path)?.split('\n') ?? [];
    this.#lines = lines.length;
    this.#calls = lines.slice(-JOURNAL_CALLS).flatMap((line) => {
      const call = v.safeParse(Line, line);
      return call.success ? [call.output] : [];
    });
  }

  get end(): string {
    return this.#calls.at(-1)?.id ?? START;
  }

  add(call: UnloggedCall): void {
    if (this.#calls.push(call) > JOURNAL_CALLS) this.#calls.shift();
    // Not recursively, which would bring back the folder of a package that was removed while it ran.
    if (!existsSync(dirname(this.#path))) mkdirSync(dirname(this.#path));
    appendFileSync(this.#path, lineOf(call), { mode: 0o600 });
    if (++this.#lines <= 2 * JOURNAL_CALLS) return;
    replaceFile(this.#path, this.#calls.map(lineOf).join(''));
    this.#lines = this.#calls.length;
  }

  read(cursor: string | undefined): CallOutput<'journal'> {
    const from = this.#calls.findLastIndex(({ id }) => id === cursor) + 1;
    const calls = this.#calls.slice(from, from + JOURNAL_PAGE);
    return { calls, cursor: calls.at(-1)?.id ?? this.end, hasMore: from + JOURNAL_PAGE < this.#calls.length };
  }
}

function purposeOf({ purpose = '' }: ModelCall): UnloggedCall['purpose'] {
  return purpose.includes('title') ? 'title' : purpose === 'compaction' ? purpose : 'other';
}

function tokensOf(usage: NonNullable<Chunk['usage']>) {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0, reasoningTokens = 0 } = usage;
  return {
    input: inputTokens,
    cacheRead: cacheReadTokens,
    cacheWrite: cacheWriteTokens,
    output: outputTokens,
    reasoning: reasoningTokens,
  };
}

/** Records the model calls that no session log counts. */
export function startJournal(core: Core): Journal {
  const journaling = core.hook('journal');
  const journal = new Journal(journalPath(core.folder));

  async function* recorded(call: ModelCall, chunks: AsyncIterable<Chunk>) {
    const { sessionId, provider, model } = call;
    const purpose = purposeOf(call);
    const time = Date.now();
    let usage: Chunk['usage'];
    let ok = false;
    try {
      for await (const chunk of chunks) {
        usage = chunk.usage ?? usage;
        if (chunk.type === 'finish') ok = endsWell(chunk);
        yield chunk;
      }
    } finally {
      // The log has a summary's usage, if there came a summary.
      if (!ok || purpose !== 'compaction') {
        journaling.steppedIn();
        journaling.attempt(() => {
          const facts = { id: randomUUID(), sessionId, purpose, route: { provider, model }, time, ok };
          const durationMs = Math.max(0, Date.now() - time);
          journal.add(v.parse(UnloggedCall, { ...facts, durationMs, tokens: usage && tokensOf(usage) }));
        });
      }
    }
  }

  wrapModelCalls(core, journaling, (call, next) => (isChat(call) ? next() : recorded(call, next())));
  journaling.attempt(() => journal.load());
  return journal;
}
