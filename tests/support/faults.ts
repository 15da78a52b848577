export const KEY = 'Zq8plain7key';
export const OK = { kind: 'text', text: 'All done.' };
export const CUT = { kind: 'cut', how: 'clean' };
export const NO_BALANCE = { kind: 'status', status: 402, message: 'Insufficient Balance' };

/** Each provider fault, with its class. No pattern would recognise `KEY`. */
export const FAULTS = [
  ['401', { kind: 'status', status: 401, message: `Your key ${KEY} is invalid` }, 'bad-key'],
  ['402', NO_BALANCE, 'quota'],
  ['429', { kind: 'status', status: 429, message: '' }, 'rate-limit'],
  ['429 with Retry-After', { kind: 'status', status: 429, retryAfterSeconds: 90 }, 'rate-limit'],
  ['500', { kind: 'status', status: 500, message: `<img src=x> upstream 401 for sk-${KEY}` }, 'server'],
  ['cut stream', CUT, 'cut-stream'],
  ['refused connection', { kind: 'refuse' }, 'network'],
  ['empty reply', { kind: 'empty' }, 'empty-reply'],
];

let prompts = 0;

/** A new session whose turn has been started with these replies. */
export async function startTurn(host, title, ...replies) {
  const sessionId = await host.createSession(title);
  await host.prompt(sessionId, host.provider.script(`Task ${++prompts}`, ...replies));
  return sessionId;
}

export async function runTurn(host, title, ...replies) {
  const sessionId = await startTurn(host, title, ...replies);
  await host.idle(sessionId);
  return sessionId;
}

/** Every prompt that the session has been sent, whether or not it has run. */
export async function promptsOf(host, sessionId) {
  const splices = (await host.events(sessionId)).filter(({ type }) => type === 'agent/inbox/spliced');
  return splices.flatMap(({ data }) => data.inserted).map(({ content }) => content[0]?.text);
}

export const continuesOf = async (host, sessionId) =>
  (await promptsOf(host, sessionId)).filter((text) => text === 'continue').length;
