import { pathToFileURL } from 'node:url';
import { pinnedFile } from '../pinned.ts';

interface Schema {
  safeParse(value: unknown): { error?: Error };
}

interface Invocation {
  namespace: string;
  method: string;
  parameters: { wire: string; codec: { schema: Schema } }[];
  result: { schema: Schema };
}

/** dsh's real generated schemas, which cover the `session/*` methods. */
export async function loadSchemas() {
  const { TYPERT } = await import(
    pathToFileURL(pinnedFile('dsh-api-session-controller/lib/typert.host.js')).href
  );
  const invocations = new Map(
    (TYPERT.invocations as Invocation[]).map((it) => [`${it.namespace}/${it.method}`, it]),
  );
  return {
    argumentFault(endpoint: string, args: Record<string, unknown>) {
      for (const { wire, codec } of invocations.get(endpoint)?.parameters ?? []) {
        const { error } = codec.schema.safeParse(args[wire]);
        if (error) return { field: wire, message: error.message };
      }
    },
    resultFault: (endpoint: string, value: unknown) =>
      invocations.get(endpoint)?.result.schema.safeParse(value).error?.message,
  };
}

export type Schemas = Awaited<ReturnType<typeof loadSchemas>>;
