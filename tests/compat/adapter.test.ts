import { describe, onTestFinished, test } from 'vitest';
import { startDsh } from '../../testbed/dsh/index.ts';
import { readDshVersion } from '../../testbed/dsh/process.ts';
import { saveRecording } from '../recordings/files.ts';
import { createRealSessions, createSessions, verifyAdapter } from '../recordings/scenario.ts';
import { recordTraffic } from '../recordings/traffic.ts';
import { configureModels } from '../support/companion.ts';
import { loggedCalls, providerCount } from '../usage/workload.ts';

describe('The host', () => {
  test('answers every read and takes every command of the adapter', async () => {
    const host = await startDsh({ fastRetries: true });
    onTestFinished(host.close);
    await configureModels(host);
    const { adapter, traffic, close } = await recordTraffic(host);
    onTestFinished(close);
    const notices = [];
    adapter.notices.on((notice) => notices.push(notice));
    await createSessions(host);
    await createRealSessions(host);
    const framesBeforeCommands = [...traffic.frames];
    const usage = providerCount(loggedCalls(host).filter(({ reply }) => reply !== 'silence'));
    const { Answered, Child, Cut } = await verifyAdapter(adapter, notices, usage);
    // The frames of three sessions include every kind, and keep the file small.
    const frames = framesBeforeCommands.filter((frame) =>
      [Answered, Child, Cut].some(({ row }) => JSON.stringify(frame).includes(row.sessionId)),
    );
    if (process.env.COMPAT_RECORD) saveRecording(await readDshVersion(), { usage, ...traffic, frames });
  });
});
