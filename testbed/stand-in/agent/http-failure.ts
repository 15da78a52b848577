import type { Failure } from '../wire/session-events.ts';

// The common wordings among those that dsh knows.
const QUOTA =
  /insufficient.(quota|balance|credit)|(quota|usage.limit).(exceeded|exhausted|reached)|exceeded.*quota/i;
const OVERFLOW = /context.(length|window)|(input|prompt|request).*too (long|large)/i;

function codeOf(status: number, detail: string) {
  if (status === 401 || status === 403) return 'AUTH';
  if (status === 413) return 'INVALID_REQUEST';
  if (QUOTA.test(detail)) return 'QUOTA';
  if (status === 429) return 'RATE_LIMIT';
  if (status === 400) return OVERFLOW.test(detail) ? 'CONTEXT_WINDOW_EXCEEDED' : 'INVALID_REQUEST';
  return status >= 500 ? 'SERVER' : `HTTP_${status}`;
}

/** The failure that dsh makes of a provider's error response. */
export async function httpFailure(response: Response): Promise<Failure> {
  const { status, headers } = response;
  const { error } = await response.json().catch(() => ({}));
  const providerRetryAfterMs = Number(headers.get('retry-after')) * 1000;
  const requestId = headers.get('x-request-id');
  return {
    message: error?.message || `DeepSeek API error (HTTP ${status})`,
    code: codeOf(status, [error?.code, error?.type, error?.message].join(' ')),
    status,
    ...(providerRetryAfterMs > 0 && { providerRetryAfterMs }),
    ...(requestId && { requestId }),
  };
}
