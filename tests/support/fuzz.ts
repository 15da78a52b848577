import * as fc from 'fast-check';

/** `npm run stress` sets this to 100,000. */
const RUNS = Number(process.env.FUZZ_RUNS ?? 2000);

export const fuzz = (property) => fc.assert(property, { seed: 8, numRuns: RUNS });

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(null, -1, 1e308, 0.5, '', '__proto__', 'constructor', 'x'.repeat(5000), [], {}, [[[[]]]]),
);

function paths(value, path = []) {
  const children = value && typeof value === 'object' ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, child]) => paths(child, [...path, key]))];
}

function replaced(value, [key, ...rest], odd) {
  if (key === undefined) return odd;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: replaced(value[key], rest, odd),
  });
}

/** One of the samples with one of its values swapped for an odd one. */
export const withOddValue = (samples) =>
  fc
    .tuple(fc.constantFrom(...samples), fc.nat(), oddValue)
    .map(([sample, pick, odd]) => replaced(sample, paths(sample)[pick % paths(sample).length], odd));

/** JSON text near the samples: whole, with an odd value, with a stretch overwritten, or mere noise. */
export function mutated(samples) {
  const whole = fc.constantFrom(...samples).map((sample) => JSON.stringify(sample));
  const overwritten = fc
    .tuple(whole, fc.nat(), fc.nat(20), fc.string({ unit: 'binary', maxLength: 8 }))
    .map(
      ([text, at, length, noise]) =>
        text.slice(0, at % text.length) + noise + text.slice((at % text.length) + length),
    );
  const odd = withOddValue(samples).map((value) => JSON.stringify(value));
  return fc.oneof(whole, odd, odd, odd, overwritten, fc.string());
}
