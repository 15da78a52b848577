import { type Failure, statusOf } from './failure.ts';

export const FAILURE_CLASSES = [
  'rate-limit',
  'quota',
  'bad-key',
  'unknown-model',
  'context-overflow',
  'invalid-request',
  'server',
  'timeout',
  'network',
  'cut-stream',
  'empty-reply',
  'invalid-tool-call',
  'content-refused',
  'unknown',
] as const;
export type FailureClass = (typeof FAILURE_CLASSES)[number];

type Rules = [RegExp, FailureClass][];

/** Codes that say more than a status can. */
const EXACT_CODES: Rules = [
  [/^(CONTEXT_WINDOW_EXCEEDED|IMAGE_OFFLOAD_REQUIRED|MODEL_SWITCH_COMPACTION_FAILED)$/, 'context-overflow'],
  [/^(ACCOUNT_)?QUOTA$/, 'quota'],
  [/^(UNKNOWN_MODEL|MODEL_UNSUPPORTED|NO_ADAPTER)$/, 'unknown-model'],
  [/^CONTENT_(REFUSED|FILTER)$/, 'content-refused'],
];

const STATUSES: Rules = [
  [/^40[13]$/, 'bad-key'],
  [/^402$/, 'quota'],
  [/^404$/, 'unknown-model'],
  [/^429$/, 'rate-limit'],
  [/^(408|504)$/, 'timeout'],
  [/^5/, 'server'],
  [/^(400|413|422)$/, 'invalid-request'],
];

const CODES: Rules = [
  [/^RATE_LIMIT$/, 'rate-limit'],
  [/^(AUTH|(INVALID|MISSING)_CREDENTIAL|ACCOUNT_(SIGN_IN_REQUIRED|TOKEN_INVALID))$/, 'bad-key'],
  [/^(INVALID_REQUEST|UNSUPPORTED_\w+|CLIENT_UPGRADE_REQUIRED)$/, 'invalid-request'],
  [/^SERVER$/, 'server'],
  [/^TIMEOUT$/, 'timeout'],
  [/^TRANSPORT$/, 'network'],
  [/^(STREAM_CLOSED|MALFORMED_RESPONSE)$/, 'cut-stream'],
  [/^EMPTY_RESPONSE$/, 'empty-reply'],
  [/^INVALID_TOOL_ARGUMENTS$/, 'invalid-tool-call'],
];

/** Words only tell apart what one status or code covers. */
const REFINEMENTS: Partial<Record<FailureClass, Rules>> = {
  'rate-limit': [[/insufficient[ _](quota|balance|credit)|余额不足/i, 'quota']],
  'invalid-request': [
    [/model.{0,80}(not (exist|found)|does not exist)|unknown model|模型不存在/i, 'unknown-model'],
    [/maximum context length|context[ _](length|window)[ _]exceeded|prompt is too long/i, 'context-overflow'],
  ],
  network: [[/stream ended (before|without)/i, 'cut-stream']],
};

const match = (rules: Rules | undefined, text: string) => rules?.find(([pattern]) => pattern.test(text))?.[1];

/** The status outranks a general code, which some routes guess from the words of the message. */
export function classify(failure: Failure): FailureClass {
  const { code = '', message = '' } = failure;
  const status = String(statusOf(failure) ?? /^HTTP_(\d{3})$/.exec(code)?.[1] ?? '');
  const exact = status.startsWith('5') ? undefined : match(EXACT_CODES, code);
  const found = exact ?? match(STATUSES, status) ?? match(CODES, code) ?? 'unknown';
  return match(REFINEMENTS[found], message) ?? found;
}

const PASSING: FailureClass[] = [
  'rate-limit',
  'server',
  'timeout',
  'network',
  'cut-stream',
  'empty-reply',
  'invalid-tool-call',
];

/** Whether the same request may well succeed later, with nothing changed. Only these are tried automatically. */
export function isPassing(failureClass: FailureClass): boolean {
  return PASSING.includes(failureClass);
}
