import { randomUUID } from 'node:crypto';
import { CONTINUE_TEXT } from '../../lib/dsh/requests/commands.ts';
import { OWN_CALL } from '../../lib/dsh/requests/queue.ts';
import type { Agent, Context, UserMessage } from '../dsh.ts';

/** dsh hides an empty message of kind `retry` wherever it offers its own Continue. */
function createResumeMessage(ctx: Context, { session }: Agent): UserMessage {
  const id = randomUUID();
  const rpcId = OWN_CALL + id;
  return ctx.get('sessionProjections')?.stateOf?.(session, 'conversationContinuation') === undefined
    ? { id, role: 'user', content: [{ type: 'text', text: CONTINUE_TEXT }], source: { kind: 'user', rpcId } }
    : { id, role: 'user', content: [], source: { kind: 'retry', rpcId } };
}

/**
 * Call it before a turn fails on purpose, while the session's goal is still armed. Returns the function that, once
 * the agent is idle, continues the work in a new turn and arms the goal again.
 */
export function prepareResume(ctx: Context, agent: Agent): () => Promise<void> {
  const goals = ctx.get('goals');
  const goal = goals?.get(agent);
  return () =>
    agent.runMaintenance(async () => {
      const message = createResumeMessage(ctx, agent);
      agent.followup(message);
      // The user's queued prompts were meant to follow this work.
      if (agent.inbox.nextTurn.length > 1 && agent.inbox.remove(message.id))
        agent.inbox.prepend('next-turn', message);
      if (goal?.activation === 'armed' && goal.roundsStarted < goal.maxGoalRounds)
        goals?.resume(agent, { id: goal.id, revision: goal.revision });
    });
}
