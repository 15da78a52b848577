import type { SessionRow } from '../../dsh/schemas.ts';
import type { WireName } from '../../link/wire.ts';
import type { Cursor, Stretch } from '../../usage/reading.ts';

export type LogTask = { wire: WireName; baseUrl: string; missingEndpoints: string[] } & (
  | { session: SessionRow; cursor: Cursor | undefined }
  | { previewOf: string }
);

/** What the tab and its worker say to each other. It travels as JSON text, which Firefox does not wrap. */
export type LogJob = LogTask & { id: number };

/** One for each stretch, so that none is large. A failure has a `code` if the host said no. */
export type LogReply = { id: number } & (
  | { stretch: Stretch }
  | { failure: { message: string; code: string | undefined }; missingEndpoints: string[] }
);
