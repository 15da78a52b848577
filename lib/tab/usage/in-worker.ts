import { hostFor } from '../../dsh/dialects.ts';
import type { Host } from '../../dsh/host.ts';
import { HostRefusal } from '../../dsh/http.ts';
import { previewLog, readLog } from '../../dsh/usage-log.ts';
import { messageOf } from '../../util/async.ts';
import type { LogJob, LogReply } from './log-job.ts';

/** A worker serves one connection, and ends with it. */
let host: Host | undefined;
const reply = (message: LogReply) => postMessage(JSON.stringify(message));

addEventListener('message', async ({ data }) => {
  const { id, wire, baseUrl, missingEndpoints, ...task }: LogJob = JSON.parse(data);
  host ??= hostFor(wire, baseUrl);
  const { capabilities } = host;
  capabilities.reset();
  for (const endpoint of missingEndpoints) capabilities.markMissing(endpoint);
  try {
    const stretches =
      'previewOf' in task
        ? [await previewLog(baseUrl, task.previewOf)]
        : await readLog(host, baseUrl, task.session, task.cursor);
    for (const stretch of stretches) reply({ id, stretch });
  } catch (error) {
    const code = error instanceof HostRefusal ? error.code : undefined;
    reply({
      id,
      failure: { message: messageOf(error), code },
      missingEndpoints: capabilities.missingEndpoints,
    });
  }
});
