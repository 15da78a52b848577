import { createPayload, type Form } from '../operations.ts';
import { postCall } from '../post-call.ts';

interface Address {
  sessionId?: string;
  childSessionId?: string;
}

/** The session that a history stream was opened for. */
export function addressOf(payload: unknown): Address | undefined {
  return Object(payload).args?.request?.address;
}

/** The host refuses a page that ends past its log, and that answer is a few bytes long. */
export async function hasEvent(form: Form, address: Address, seq: number): Promise<boolean> {
  const payload = createPayload('current', form, { address, throughSeq: seq, maxMessages: 1 });
  try {
    const response = await postCall(new URL('api/', document.baseURI), form.endpoint, payload);
    return (await response.json()).result.ok === true;
  } catch {
    return false;
  }
}
