import * as v from 'valibot';
import { Count, lenient, Text, Time } from '../messages/fields.ts';
import { redact } from './redact.ts';

/** A failed model request, in dsh's own shape. Pass it through `safeFailure` before it is kept or shown. */
export const Failure = v.object({
  code: lenient(v.pipe(v.string(), v.regex(/^[\w./-]{1,64}$/))),
  status: lenient(v.pipe(Count, v.minValue(100), v.maxValue(599))),
  message: lenient(Text),
  /** The provider's Retry-After. */
  providerRetryAfterMs: lenient(Time),
  requestId: lenient(v.pipe(v.string(), v.regex(/^[\w.:=-]{1,128}$/))),
});
export type Failure = v.InferOutput<typeof Failure>;

/** Our code for a turn that was under way when its host died. */
export const INTERRUPTED = 'INTERRUPTED';

/** Some routes report no status, and begin their message with it. */
const LEADING_STATUS = /^(?:[\w ]{0,40}error[: (]{1,3})?(?:HTTP )?([45]\d\d)\b/i;

export function statusOf({ status, message = '' }: Failure): number | undefined {
  return status ?? (Number(LEADING_STATUS.exec(message)?.[1]) || undefined);
}

/** No pattern knows every key, so text that is likely to quote one, or that came with no code, is dropped. */
export function safeFailure(failure: Failure): Failure {
  const { code, message, providerRetryAfterMs, requestId } = failure;
  const status = statusOf(failure);
  const mayQuoteKey = !code || /AUTH|CREDENTIAL|TOKEN|SIGN_IN/.test(code) || status === 401 || status === 403;
  const safeMessage = mayQuoteKey || !message ? undefined : redact(message);
  return { code, status, message: safeMessage, providerRetryAfterMs, requestId };
}
