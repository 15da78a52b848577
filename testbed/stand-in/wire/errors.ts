export interface WireError {
  code: string;
  message: string;
  details: object;
}

/** A failure that the host reported. dsh recognises it by the marker, since each bundle has its own class. */
export class RemoteError extends Error {
  override name = 'RemoteError';
  readonly isDSHRemoteError = true;
  readonly code: string;
  readonly details: object;

  constructor(code: string, message: string, details: object = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/** The socket under a stream was lost, so the stream may be opened again. */
export class RemoteStreamCarrierError extends Error {
  override name = 'RemoteStreamCarrierError';
  readonly code = 'gateway/carrier-lost';
}

export const isRemoteFailure = (error: unknown): error is RemoteError =>
  error instanceof Error && 'isDSHRemoteError' in error;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const toRemoteError = (error: unknown) =>
  isRemoteFailure(error) ? error : new RemoteError('gateway/internal', messageOf(error));

export const fromWireError = ({ code, message, details }: WireError) =>
  new RemoteError(code, message, details);

export function toWireError(error: unknown): WireError {
  const { code, message, details } = toRemoteError(error);
  return { code, message, details };
}
