import * as v from 'valibot';

export const MAX_TEXT_LENGTH = 2000;
/** The last epoch millisecond that a Date can hold. */
export const MAX_TIME = 8.64e15;

export const Id = v.pipe(v.string(), v.nonEmpty(), v.maxLength(200));
/** Free text from a host or a provider. It is cut, not refused: a wordy failure is still a failure. */
export const Text = v.pipe(
  v.string(),
  v.transform((text) => text.slice(0, MAX_TEXT_LENGTH)),
);
export const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const Time = v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_TIME));

/** A field that is missing or odd is left out, and spoils no other. */
export const lenient = <Schema extends v.GenericSchema>(schema: Schema) =>
  v.fallback(v.optional(schema), undefined);

export const upTo = <Schema extends v.GenericSchema>(max: number, entry: Schema) =>
  v.pipe(v.array(entry), v.maxLength(max));
