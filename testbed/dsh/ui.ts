import type { Tab } from '../browsers/tab.ts';
import type { TestHost } from '../host.ts';
import { loopback } from '../net.ts';
import type { Reply } from '../provider/script.ts';

export const COMPOSER = '[data-composer-card] :is(textarea, [contenteditable=true])';
export const QUESTION_CARD = '[data-question-key]';
export const APPROVAL_CARD = '[data-approval-key]';
const SCROLLER = '[data-conversation-scroll]';

/** The URL never names a session: dsh reads it from storage, which any document of the origin can set. */
export async function rememberSession(tab: Tab, sessionId: string, origin: string) {
  await tab.goto(`${origin}/favicon.svg`);
  await tab.evaluate(
    (sessionId) => localStorage.setItem('dsh.sessions.current', JSON.stringify({ sessionId })),
    sessionId,
  );
}

/** Loads dsh with this session selected. Pass `origin` to go through a proxy or another name. */
export async function openSession(tab: Tab, host: TestHost, sessionId: string, origin = loopback(host.port)) {
  await rememberSession(tab, sessionId, origin);
  await tab.goto(origin + host.entryPath);
  await tab.waitFor(`${COMPOSER}:read-write, ${QUESTION_CARD}, ${APPROVAL_CARD}`);
}

export const typeDraft = (tab: Tab, text: string) => tab.type(COMPOSER, text);

export const draft = (tab: Tab) =>
  tab.evaluate((selector) => {
    const composer = document.querySelector<HTMLTextAreaElement>(selector);
    return composer?.value ?? composer?.textContent;
  }, COMPOSER);

/** Adds `text` to the draft and presses Enter. */
export const send = (tab: Tab, text = '') => typeDraft(tab, `${text}\n`);

/** `kind` is `user`, `context`, `assistant-step`, `tool-call`, `model-retry`, `turn-error` or `turn-tail`. */
export const transcript = (tab: Tab) =>
  tab.evaluate(() =>
    [...document.querySelectorAll<HTMLElement>('[data-chat-flow-kind]')].map((row) => ({
      kind: row.dataset.chatFlowKind,
      text: row.textContent,
    })),
  );

export const waitForText = (tab: Tab, text: string, timeout?: number) =>
  tab.waitFor(
    (text) => document.querySelector('[data-chat-flow]')?.textContent.includes(text),
    { timeout },
    text,
  );

export const scrollTop = (tab: Tab) =>
  tab.evaluate((selector) => document.querySelector(selector)?.scrollTop, SCROLLER);

export const scrollTo = (tab: Tab, top: number) =>
  tab.evaluate((selector, top) => document.querySelector(selector)?.scrollTo({ top }), SCROLLER, top);

/** A provider reply that makes dsh show a question card. Script a text reply after it. */
export const askQuestion = (question: string, labels: string[]): Reply => ({
  kind: 'tool',
  name: 'ask_user_question',
  args: { questions: [{ id: 'question', question, options: labels.map((label) => ({ label })) }] },
});

/** A provider reply that makes dsh ask for approval of a harmless command. Script a text reply after it. */
export const askApproval = (justification: string): Reply => ({
  kind: 'tool',
  name: 'bash',
  args: {
    command: 'echo approved',
    description: 'Print a word',
    sandbox_permissions: 'danger-full-access',
    justification,
  },
});

export async function answerQuestion(tab: Tab, label: string) {
  await tab.click(`${QUESTION_CARD} [role=radio][aria-label=${JSON.stringify(label)}]`);
  await tab.click(`${QUESTION_CARD} footer > :last-child > button:last-child:enabled`);
}

export const answerApproval = (tab: Tab, answer: 'allow' | 'reject') =>
  tab.click(`${APPROVAL_CARD} button:${answer === 'allow' ? 'last' : 'first'}-child`);
