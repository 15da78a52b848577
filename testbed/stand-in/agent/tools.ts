import { randomUUID } from 'node:crypto';
import { onAbort } from '../wire/async.ts';
import { messageOf } from '../wire/errors.ts';
import { type Message, type ToolCall, type TurnEnd, textOf } from '../wire/session-events.ts';
import type { Step } from './attempts.ts';
import { enqueue } from './turns.ts';

type Args = Record<string, unknown>;

async function askPage({ core, session, stop }: Step, event: string, request: object) {
  const outcome = await core.hub.ask(event, session.id, request, stop);
  if (outcome.kind === 'result') return outcome.value;
  throw new Error(outcome.kind === 'rejected' ? outcome.error.message : 'No client took the request');
}

/** As in dsh, a child runs in the background unless told otherwise, and then outlives its parent's Stop. */
async function subagent(
  { core, session, stop }: Step,
  { description, prompt, run_in_background = true }: Args,
) {
  const { cwd } = session.header;
  const child = core.store.create({ id: randomUUID(), cwd, parentSession: session.id, origin: 'subagent' });
  const mode = run_in_background ? 'continuable' : 'one-shot';
  child.append('subagent/descriptor', { version: 2, mode, provider: 'spawn', label: String(description) });
  enqueue(core, child, [{ type: 'text', text: String(prompt) }]);
  const finished = child.run?.done.then(() => core.store.unload(child));
  if (run_in_background) return `started subagent ${child.id}`;
  onAbort(stop, () => child.run?.stop.abort({ kind: 'parent' }));
  await finished;
  const end = child.latest('turn/end')?.data.reason as TurnEnd;
  if (end.kind !== 'completed') throw new Error(`subagent run ended: ${end.kind}`);
  return textOf(child.latest('assistant/message')?.data.message?.content);
}

/** Only the tools that show on the wire do anything. No file is read and no command is run. */
async function execute(step: Step, call: ToolCall) {
  const args: Args = JSON.parse(call.arguments);
  if (call.name === 'subagent') return subagent(step, args);
  if (call.name === 'ask_user_question') {
    return JSON.stringify(await askPage(step, 'user-questions/request', { questions: args.questions }));
  }
  if (args.sandbox_permissions) {
    const request = { toolName: call.name, callId: call.id, reason: args.justification };
    if ((await askPage(step, 'approval/request', request)) !== 'allowed-once')
      throw new Error('The user refused');
  }
  return 'Done.';
}

export const toolResult = ({ id }: ToolCall, text: string, isError: boolean): Message => ({
  id: randomUUID(),
  role: 'user',
  content: [{ type: 'tool-result', toolCallId: id, content: [{ type: 'text', text }], isError }],
  source: { kind: 'tool', callId: id },
});

export async function runTool(step: Step, call: ToolCall) {
  const { session, place } = step;
  const { seq } = session.append('tool/call', {
    ...place,
    callId: call.id,
    name: call.name,
    arguments: call.arguments,
  });
  const message = await execute(step, call).then(
    (text) => toolResult(call, text, false),
    (error) => toolResult(call, messageOf(error), true),
  );
  session.say('tool/result', { ...place, message }, [seq]);
}
