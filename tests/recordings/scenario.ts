import { expect } from 'vitest';
import { readEndpoints } from '../../lib/dsh/endpoints.ts';
import { titleOf } from '../../lib/dsh/projections.ts';
import { followArchive } from '../../lib/dsh/requests/archive.ts';
import { listModels, selectModel, sendContinue, stopTurn } from '../../lib/dsh/requests/commands.ts';
import { followEvents } from '../../lib/dsh/requests/follow.ts';
import { findStoppedGoal, resumeGoal } from '../../lib/dsh/requests/goal.ts';
import { readPolicies, writePolicy } from '../../lib/dsh/requests/providers.ts';
import { isInherited, readTurn } from '../../lib/dsh/requests/read-turn.ts';
import { failedTurnOf, sessionFactsOf } from '../../lib/dsh/requests/report.ts';
import { readFacts } from '../../lib/dsh/usage-log.ts';
import { classify } from '../../lib/requests/classes.ts';
import { stretchesOf } from '../../lib/usage/reading.ts';
import { archiveSession, listSessions, runCommand } from '../../testbed/dsh/commands.ts';
import { delegate, FLASH, PRO } from '../support/companion.ts';
import { CUT, NO_BALANCE, OK, runTurn, startTurn } from '../support/faults.ts';

const SILENCE = { kind: 'silence' };

/** Every text with a space in it that the scenario gives the host. */
export const SCRIPTED_TEXTS = [OK.text, NO_BALANCE.message, 'Three short words'];

/** Sessions that the fake host can make too. Each is known by its title. */
export async function createSessions(host) {
  const answer = { kind: 'text', text: 'Three short words' };
  const answered = await runTurn(host, 'Answered', { kind: 'status', status: 500 }, answer);
  await runTurn(host, 'Parent', delegate(host.provider.script('Count', OK), false, 'Child'), OK);
  await runTurn(host, 'Cut', CUT, OK);
  await host.fork(await runTurn(host, 'Unpaid', NO_BALANCE, OK));
  await archiveSession(host, answered);
}

/** Sessions that need real dsh. */
export async function createRealSessions(host) {
  await runTurn(host, 'Delegating', delegate(host.provider.script('Help', CUT, SILENCE), true, 'Helper'), OK);
  // Releases that do not know this stop reason drop the reply's usage.
  await runTurn(host, 'Refused', { ...OK, stopReason: 'refusal', usage: { prompt: 0, completion: 0 } });
  await runCommand(host, await runTurn(host, 'Goal', OK, NO_BALANCE, SILENCE), '/goal Ship');
  const countRunning = async () => (await listSessions(host)).filter(({ running }) => running).length;
  const countFailures = () =>
    host.provider.calls.filter(({ reply }) => reply === 'cut' || reply === 'status').length;
  await expect.poll(countFailures).toBe(5);
  await expect.poll(countRunning).toBe(0);
  await startTurn(host, 'Silent', SILENCE);
  await expect.poll(() => host.provider.calls.at(-1).reply).toBe('silence');
}

async function readSession(adapter, listedRow, rows) {
  const row = {
    ...listedRow,
    projections: (await adapter.readProjections(listedRow)) ?? listedRow.projections,
  };
  const turn = await readTurn(adapter, row, true);
  const parent = rows.find(({ sessionId }) => sessionId === row.parentSessionId);
  const facts = sessionFactsOf(row, turn);
  const usageRows = [...stretchesOf((await readFacts(adapter, row, undefined)).facts)].flatMap(
    ({ rows }) => rows,
  );
  const isFork = !!parent && !facts.subagent;
  const failed = (await isInherited(adapter, turn, parent)) ? undefined : failedTurnOf(turn, row);
  return {
    name: isFork ? 'Fork' : facts.subagent ? facts.title : titleOf(row.projections),
    row,
    turn,
    facts,
    failed,
    usageRows,
  };
}

const waitForFirst = (subscribe) =>
  new Promise((resolve, reject) => {
    const lifetime = new AbortController();
    const finish = (value) => resolve(value) ?? lifetime.abort();
    subscribe(finish, lifetime.signal).catch(reject);
  });

/** Makes every read of the adapter. */
export async function readHost(adapter) {
  await adapter.capabilities.discover();
  const rows = await adapter.listSessions();
  const sessions = {};
  for (const row of rows) {
    const session = await readSession(adapter, row, rows);
    sessions[session.name] = session;
  }
  if (adapter.stream)
    await waitForFirst((onOpen, signal) =>
      followEvents(adapter, sessions.Cut.row, { onOpen, onEvent() {} }, signal),
    );
  return {
    sessions,
    archivedIds: await waitForFirst((onList, signal) => followArchive(adapter, onList, signal)),
    models: await listModels(adapter),
    policies: await readPolicies(adapter),
    endpoints: await readEndpoints(adapter),
  };
}

/** Sends every command of the adapter. It rejects if the host refuses one. */
export async function sendCommands(adapter, { Cut, Unpaid, Helper, Goal, Silent }) {
  await selectModel(adapter, Unpaid.row.sessionId, PRO);
  for (const { facts, turn, failed } of [Cut, Unpaid, Helper])
    await sendContinue(adapter, facts, turn.end.seq, failed.seamless);
  await resumeGoal(adapter, Goal.row.sessionId, findStoppedGoal(Goal.turn, Goal.row));
  for (const { facts } of [Helper, Silent]) await stopTurn(adapter, facts);
  await writePolicy(adapter, FLASH.provider, { field: 'maxRetries', value: 9 });
}

/** Runs the adapter through all of its operations, on the sessions above, and checks what it makes of them. */
export async function verifyAdapter(adapter, notices, providerCount) {
  const { sessions, archivedIds, models, policies } = await readHost(adapter);
  const failureClasses = Object.values(sessions).flatMap(({ name, failed }) =>
    failed && name !== 'Refused' ? [[name, classify(failed.failure)]] : [],
  );
  expect(Object.fromEntries(failureClasses)).toEqual({
    Cut: 'cut-stream',
    Unpaid: 'quota',
    Helper: 'cut-stream',
    Goal: 'quota',
  });
  expect(sessions.Unpaid.facts.route).toEqual(FLASH);
  expect(sessions.Helper.facts.subagent).toEqual({
    parentId: sessions.Delegating.row.sessionId,
    continuable: true,
  });
  expect(archivedIds).toEqual([sessions.Answered.row.sessionId]);
  expect(models.flatMap((group) => group.models.map(({ id }) => id))).toContain(PRO.model);
  expect(policies).toContainEqual(expect.objectContaining({ id: FLASH.provider, fault: undefined }));

  // A fork's copy of a row has the same id.
  const allRows = Object.values(sessions).flatMap(({ usageRows }) => usageRows);
  const usageRows = [...new Map(allRows.map((row) => [row.id, row])).values()];
  const sumTokens = (kind) => usageRows.reduce((total, row) => total + (row[kind] ?? 0), 0);
  expect(providerCount).toMatchObject({
    requests: usageRows.length,
    input: sumTokens('input'),
    cacheRead: sumTokens('cacheRead'),
    output: sumTokens('output'),
  });

  const cutNotices = notices.filter(({ sessionId }) => sessionId === sessions.Cut.row.sessionId);
  expect(cutNotices.filter(({ kind }) => kind === 'running').map(({ running }) => running)).toEqual([
    true,
    false,
  ]);
  expect(cutNotices).toContainEqual(expect.objectContaining({ kind: 'error' }));
  expect(cutNotices).toContainEqual(
    expect.objectContaining({ kind: 'projection', key: 'title', value: 'Cut' }),
  );

  await sendCommands(adapter, sessions);
  expect(adapter.capabilities.unavailableOperations).toEqual([]);
  return sessions;
}
