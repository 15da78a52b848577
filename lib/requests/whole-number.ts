export interface Range {
  min: number;
  max: number;
}

export type NumberFault = 'not-a-number' | 'separator' | 'out-of-range';

/** Reads a whole number as people type it. Blank is `null`, never 0. */
export function parseWholeNumber(
  typed: string,
  { min, max }: Range,
): { value: number | null } | { fault: NumberFault } {
  const text = typed
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .trim();
  if (!text) return { value: null };
  // "1,000" is a thousand to some and one to others, so only "5.0" and "5,00" are read.
  const whole = /^([+-]?\d+)(?:[.,]00?)?$/.exec(text)?.[1];
  if (whole === undefined) return { fault: /^[+-]?\d[\d.,。' ]*$/.test(text) ? 'separator' : 'not-a-number' };
  const value = Number(whole) + 0;
  return value >= min && value <= max ? { value } : { fault: 'out-of-range' };
}
