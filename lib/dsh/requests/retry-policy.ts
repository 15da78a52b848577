import * as v from 'valibot';
import { Count, Id, upTo } from '../../messages/fields.ts';

export const RETRY_COUNT = { min: 0, max: 100 };
/** The longest Retry-After that dsh waits out once the user has opted in. */
export const LONG_WAIT_MS = 120_000;

/** dsh retries it by default from 0.2.3. An earlier release accepts it in a list, and never reports it. */
const TOOL_ARGUMENTS_CODE = 'INVALID_TOOL_ARGUMENTS';
const DEFAULTS = {
  maxRetries: 5,
  retryableCodes: ['EMPTY_RESPONSE', 'RATE_LIMIT', 'SERVER', 'TIMEOUT', 'TRANSPORT', TOOL_ARGUMENTS_CODE],
  initialDelayMs: 500,
  maxDelayMs: 10_000,
};
const CUT_CODES = ['STREAM_CLOSED', 'MALFORMED_RESPONSE'];

const Codes = upTo(100, Id);
const DelayMs = v.pipe(v.number(), v.gtValue(0), v.maxValue(2 ** 31 - 1));

/** dsh's rules. It saves and echoes a policy that breaks most of them, and then goes on with the old one. */
const ValidPolicy = v.strictObject({
  mode: v.picklist(['normal', 'always']),
  maxRetries: v.optional(Count),
  retryableCodes: v.optional(
    v.pipe(
      Codes,
      v.nonEmpty('retryableCodes is empty'),
      v.check((codes) => new Set(codes).size === codes.length, 'retryableCodes repeats a code'),
    ),
  ),
  backoff: v.pipe(
    v.strictObject({
      initialDelayMs: v.optional(DelayMs, DEFAULTS.initialDelayMs),
      maxDelayMs: v.optional(DelayMs, DEFAULTS.maxDelayMs),
      jitterRatio: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1))),
    }),
    v.check((backoff) => backoff.initialDelayMs <= backoff.maxDelayMs, 'initialDelayMs is above maxDelayMs'),
  ),
});

/** One layer of a policy as the host has it, valid or not. */
export const Policy = v.looseObject({
  mode: v.optional(v.string()),
  maxRetries: v.optional(v.number()),
  retryableCodes: v.optional(v.array(v.string())),
  backoff: v.optional(v.looseObject({ maxDelayMs: v.optional(v.number()) })),
});
export type Policy = v.InferOutput<typeof Policy>;

/** What the profile sets, and what the user has laid over it. */
export interface Layers {
  base: Policy;
  user: Policy;
}

/** The user's own value for one field, or `null` for none. */
export const PolicyEdit = v.variant('field', [
  v.object({ field: v.literal('maxRetries'), value: v.nullable(Count) }),
  v.object({ field: v.literal('retryableCodes'), value: v.nullable(Codes) }),
  v.object({ field: v.literal('maxDelayMs'), value: v.nullable(DelayMs) }),
]);
export type PolicyEdit = v.InferOutput<typeof PolicyEdit>;
export type PolicyField = PolicyEdit['field'];

const merged = ({ base, user }: Layers) => ({
  mode: 'normal',
  ...base,
  ...user,
  backoff: { ...base.backoff, ...user.backoff },
});

function faultOf(layers: Layers): string | undefined {
  const [issue] = v.safeParse(ValidPolicy, merged(layers)).issues ?? [];
  return issue && `${v.getDotPath(issue)}: ${issue.message}`;
}

export const ownValues = ({ maxRetries, retryableCodes, backoff }: Policy) => ({
  maxRetries: maxRetries ?? null,
  retryableCodes: retryableCodes ?? null,
  maxDelayMs: backoff?.maxDelayMs ?? null,
});

/** A policy as the form shows it. Each opt-in comes with the edits that turn it on and off. */
export function describePolicy(layers: Layers) {
  const { mode, retryableCodes: codes = DEFAULTS.retryableCodes, backoff } = merged(layers);
  const { retryableCodes: baseCodes = DEFAULTS.retryableCodes, backoff: baseBackoff } = layers.base;
  const listedCodes = codes.filter((code) => !CUT_CODES.includes(code));
  // A list that was saved before dsh had that default stands for the defaults.
  const otherCodes =
    String([...listedCodes, TOOL_ARGUMENTS_CODE]) === String(baseCodes) ? baseCodes : listedCodes;
  const setCodes = (list: string[]): PolicyEdit => ({
    field: 'retryableCodes',
    value: String(list) === String(baseCodes) ? null : list,
  });
  const setWait = (value: number | null): PolicyEdit => ({ field: 'maxDelayMs', value });
  const isLong = (maxDelayMs = 0) => maxDelayMs >= LONG_WAIT_MS;
  return {
    own: ownValues(layers.user),
    defaultCount: layers.base.maxRetries ?? DEFAULTS.maxRetries,
    isEndless: mode === 'always',
    fault: faultOf(layers),
    cutStreams: {
      on: codes.includes('STREAM_CLOSED'),
      turnOn: setCodes([...otherCodes, ...CUT_CODES]),
      turnOff: setCodes(otherCodes),
    },
    longWaits: {
      on: isLong(backoff.maxDelayMs),
      turnOn: setWait(LONG_WAIT_MS),
      turnOff: setWait(isLong(baseBackoff?.maxDelayMs) ? DEFAULTS.maxDelayMs : null),
    },
  };
}

const withoutBlanks = (fields: object) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));

/** The user's layer with one field changed, or nothing once it holds no choice. Throws if dsh would ignore it. */
export function editedPolicy({ base, user }: Layers, { field, value }: PolicyEdit): Policy | undefined {
  const baseMode = base.mode ?? 'normal';
  const backoff = withoutBlanks({ ...user.backoff, ...(field === 'maxDelayMs' && { maxDelayMs: value }) });
  const next: Policy = withoutBlanks({
    mode: baseMode,
    ...user,
    ...(field !== 'maxDelayMs' && { [field]: value }),
    backoff: Object.keys(backoff).length > 0 ? backoff : null,
  });
  const fault = faultOf({ base, user: next });
  if (fault) throw new Error(`dsh would ignore this policy (${fault}).`);
  return Object.keys(next).length === 1 && next.mode === baseMode ? undefined : next;
}
