interface StreamOptions {
  open(signal: AbortSignal): AsyncIterable<unknown>;
}

export interface Remote {
  $stream(options: StreamOptions): { restart(): void };
}

/**
 * The best known patch for D4, as its report describes it: a deadline on each generation's first item. A first
 * open gets 20 s. After a disruption or a stall it gets 2.5 s, doubling with each stall up to 20 s.
 *
 * It refers to nothing outside itself, so that its text can be run in a page.
 */
export function applyDeadlinePolicy(remote: Remote): void {
  const create = remote.$stream;
  remote.$stream = (options) => {
    let isFirst = true;
    let stalls = 0;
    const stream = create({
      ...options,
      async *open(signal) {
        const ms = isFirst ? 20_000 : Math.min(20_000, 2500 * 2 ** stalls);
        const counts = !isFirst;
        isFirst = false;
        const deadline = setTimeout(() => {
          if (counts) stalls++;
          stream.restart();
        }, ms);
        try {
          for await (const item of options.open(signal)) {
            clearTimeout(deadline);
            stalls = 0;
            yield item;
          }
        } finally {
          clearTimeout(deadline);
        }
      },
    });
    return stream;
  };
}
