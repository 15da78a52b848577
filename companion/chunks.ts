import type { Chunk } from './dsh.ts';

/** Every chunk of every reply passes here, and a generator would cost several times as much for each. */
export function mapChunks(
  chunks: AsyncIterable<Chunk>,
  change: (chunk: Chunk) => Chunk,
): AsyncIterable<Chunk> {
  const apply = (step: IteratorResult<Chunk>) =>
    step.done ? step : { done: false, value: change(step.value) };
  return {
    [Symbol.asyncIterator]() {
      const source = chunks[Symbol.asyncIterator]();
      return { next: () => source.next().then(apply), return: source.return?.bind(source) };
    },
  };
}
