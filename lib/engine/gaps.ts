/** What dsh uses and an insecure context or an old engine lacks, small enough to fill in the page script. */
export const SMALL_GAPS = ['crypto.randomUUID', 'navigator.clipboard', 'AbortSignal.any'] as const;

/** What `polyfills.js` fills. Only an engine that lacks one of these gets that script. */
export const LARGE_GAPS = [
  'Promise.withResolvers',
  'Promise.try',
  'Iterator',
  'Symbol.dispose',
  'URL.parse',
  'URL.canParse',
  'RegExp.escape',
  'Math.sumPrecise',
  'Map.prototype.getOrInsertComputed',
  'Uint8Array.fromBase64',
] as const;

export type SmallGap = (typeof SMALL_GAPS)[number];
export type LargeGap = (typeof LARGE_GAPS)[number];
export type Gap = SmallGap | LargeGap;

export const GAPS: readonly Gap[] = [...SMALL_GAPS, ...LARGE_GAPS];

/** Whether nothing is found at this path from the global object. */
export function lacks(path: string): boolean {
  return !path.split('.').reduce<unknown>((owner, key) => Object(owner)[key], globalThis);
}
