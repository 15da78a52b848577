interface Props {
  tokens?: number;
  window?: number;
  size: number;
}

/** Drawn from the top. A rotated circle would cost Firefox more in each frame of a streaming page. */
const RING = { d: 'M10 2a8 8 0 0 1 0 16a8 8 0 0 1 0-16', pathLength: 100 };

export const toneOf = (share: number) => (share >= 1 ? 'bad' : share >= 0.8 ? 'warn' : '');

/** Dashed while the share is unknown, which an empty ring would pass off as none. */
export function ContextRing({ tokens, window, size }: Props) {
  const share = tokens !== undefined && window ? tokens / window : undefined;
  return (
    <svg
      class="usage-ring"
      width={size}
      height={size}
      viewBox="0 0 20 20"
      aria-hidden="true"
      data-context={share ?? 'unknown'}
    >
      <path {...RING} stroke-dasharray={share === undefined ? '6 6.5' : undefined} />
      {share !== undefined && (
        <path
          {...RING}
          class={`used ${toneOf(share)}`}
          stroke-dasharray={`${Math.max(2, 100 * share)} 100`}
        />
      )}
    </svg>
  );
}
