import { describe, expect, onTestFinished, test } from 'vitest';
import { OPERATION_NAMES, OPERATIONS } from '../../lib/dsh/operations.ts';
import { classify } from '../../lib/requests/classes.ts';
import { loadRecordings, scrub } from './files.ts';
import { verifyAdapter } from './scenario.ts';
import { replayTraffic } from './traffic.ts';

const RECORDINGS = loadRecordings();

async function replay(version) {
  const recording = RECORDINGS[version];
  const { adapter, playFrames } = replayTraffic(recording);
  const notices = [];
  adapter.notices.on((notice) => notices.push(notice));
  playFrames();
  return { adapter, verify: () => verifyAdapter(adapter, notices, recording.usage) };
}

describe.each([
  ['0.1.0-rc.8', { isSeamless: false, refusalClass: 'content-refused' }],
  ['0.1.6-alpha.1', { isSeamless: false, refusalClass: 'cut-stream' }],
  ['0.2.2-rc.5', { isSeamless: true, refusalClass: 'content-refused' }],
  ['0.3.0-rc.5', { isSeamless: true, refusalClass: 'content-refused' }],
  ['0.4.0-rc.2', { isSeamless: true, refusalClass: 'content-refused' }],
  ['0.4.1-alpha.2', { isSeamless: true, refusalClass: 'content-refused' }],
])('the recording of dsh %s', (version, expected) => {
  test('passes through the adapter', async () => {
    const { Cut, Refused } = await (await replay(version)).verify();
    expect({ isSeamless: Cut.failed.seamless, refusalClass: classify(Refused.failed.failure) }).toEqual(
      expected,
    );
  });

  test('holds no text but the scenario’s', () => {
    expect(scrub(RECORDINGS[version])).toEqual(RECORDINGS[version]);
  });
});

test('scrubbing removes sentences, paths and addresses, as values and as keys', () => {
  const recorded = {
    '/tmp/a': ['You are an agent.', 'http://127.0.0.1:1', '402: Insufficient Balance', 'turn/end', 7],
  };
  expect(scrub(recorded)).toEqual({ '…': ['…', '…', 'Insufficient Balance', 'turn/end', 7] });
});

describe('an adapter with only the oldest form of each operation, as Lifeline 0.1.0 had', () => {
  function keepOldestForms() {
    for (const operation of OPERATION_NAMES.map((name) => OPERATIONS[name])) {
      const { current } = operation;
      operation.current = current?.slice(-1);
      onTestFinished(() => void Object.assign(operation, { current }));
    }
  }

  test('passes on 0.1.6', async () => {
    keepOldestForms();
    const { adapter, verify } = await replay('0.1.6-alpha.1');
    await verify();
    expect(adapter.capabilities.unavailableOperations).toEqual([]);
  });

  test.each(['0.4.0-rc.2', '0.4.1-alpha.2'])('fails on %s', async (version) => {
    keepOldestForms();
    const { adapter, verify } = await replay(version);
    await expect(verify()).rejects.toThrow('no known endpoint for the operation readHistory');
    expect(adapter.capabilities.unavailableOperations).toEqual(['readHistory', 'stopSubagent', 'listModels']);
  });
});
