import { classify, type FailureClass } from '../requests/classes.ts';
import { type Failure, INTERRUPTED } from '../requests/failure.ts';
import { defineText } from './text.ts';

/** A class, or a host that died in mid-turn, which has no class of its own. */
export type Cause = FailureClass | 'interrupted';
export const causeOf = (failure: Failure): Cause =>
  failure.code === INTERRUPTED ? 'interrupted' : classify(failure);

/** Each cause in plain words, and what to do about it. */
export const causeText = defineText<Record<Cause, [name: string, advice: string]>>({
  en: {
    'rate-limit': ['Rate limited', 'Wait a little, or run fewer sessions at once.'],
    quota: ['Out of quota or balance', 'Top up, wait for the quota to reset, or use another model.'],
    'bad-key': ['Key not accepted', 'Check the key and its permissions in dsh’s settings, or sign in again.'],
    'unknown-model': ['Model not available', 'Pick another model.'],
    'context-overflow': [
      'Conversation too long',
      'Run /compact, pick a model with more room, or start a new session.',
    ],
    'invalid-request': [
      'Request refused',
      'The same request will fail again. Change the model, its options or the attachments.',
    ],
    server: ['Provider error', 'The fault is at the provider. Try again later, or use another model.'],
    timeout: ['Timed out', 'The provider did not answer in time. Check the host’s network or proxy.'],
    network: ['Connection to the provider failed', 'Check the host’s network or proxy, then try again.'],
    'cut-stream': [
      'Reply cut short',
      'You can try again. The part that arrived may already have been billed.',
    ],
    'empty-reply': ['Empty reply', 'The model returned nothing. Try again, or use another model.'],
    'invalid-tool-call': [
      'Invalid tool call',
      'The model wrote a tool call that is not valid JSON. Try again.',
    ],
    'content-refused': [
      'Content refused',
      'The provider declined to answer. Reword the request, or use another model.',
    ],
    unknown: ['Request failed', 'Try again. If it keeps failing, copy the diagnostics for a report.'],
    interrupted: ['dsh stopped in mid-turn', 'Check what the last tool call did, then continue.'],
  },
  zh: {
    'rate-limit': ['请求被限流', '请稍等片刻，或减少同时运行的会话。'],
    quota: ['额度或余额不足', '请充值、等待额度重置，或换用其他模型。'],
    'bad-key': ['密钥验证失败', '请在 dsh 设置中检查密钥及其权限，或重新登录。'],
    'unknown-model': ['模型不可用', '请换用其他模型。'],
    'context-overflow': ['对话过长', '请运行 /compact、换用上下文更大的模型，或新建会话。'],
    'invalid-request': ['请求被拒绝', '原样重发仍会失败，请调整模型、参数或附件。'],
    server: ['提供方故障', '模型提供方出了问题，请稍后再试或换用其他模型。'],
    timeout: ['请求超时', '提供方未及时响应，请检查主机的网络或代理。'],
    network: ['无法连接提供方', '请检查主机的网络或代理后再试。'],
    'cut-stream': ['回复中断', '可以再试一次。已收到的部分可能已经计费。'],
    'empty-reply': ['回复为空', '模型没有返回内容，请再试一次或换用其他模型。'],
    'invalid-tool-call': ['工具调用无效', '模型生成的工具调用不是有效的 JSON，请再试一次。'],
    'content-refused': ['内容被拒绝', '提供方拒绝回答，请修改措辞或换用其他模型。'],
    unknown: ['请求失败', '可以再试一次。若反复失败，请复制诊断信息用于反馈。'],
    interrupted: ['dsh 中途退出', '请先确认最后一次工具调用的结果，再继续。'],
  },
});

type Failures = { title?: string; failure: Failure }[];

const summary = (language: 'en' | 'zh', untitled: string, failures: Failures) =>
  failures
    .slice(0, 3)
    .map(({ title = untitled, failure }) => `${title} · ${causeText[language][causeOf(failure)][0]}`)
    .join('\n');

/** For a notification and for screen readers. It can show on a locked screen, so it never quotes the provider. */
export const newsText = defineText({
  en: (failures: Failures) => ({
    title: failures.length === 1 ? 'A request failed' : `${failures.length} requests failed`,
    message: summary('en', 'Untitled session', failures),
  }),
  zh: (failures: Failures) => ({
    title: `${failures.length} 个请求失败`,
    message: summary('zh', '未命名会话', failures),
  }),
});
