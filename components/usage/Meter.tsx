import { toneOf } from './ContextRing.tsx';

interface Props {
  label: string;
  detail: string;
  share: number;
  /** For progress, where a full bar is no warning. */
  plain?: boolean;
}

export function Meter({ label, detail, share, plain }: Props) {
  return (
    <div class="usage-meter">
      <div class="row wraps">
        <span class="grow wrap">{label}</span>
        <span class="muted small numeric">{detail}</span>
      </div>
      <progress class={plain ? '' : toneOf(share)} aria-label={label} max={1} value={Math.min(1, share)} />
    </div>
  );
}
