/** The projections that the extension follows. */
export const REPORTED_PROJECTIONS = [
  'title',
  'tokenUsage',
  'contextPressure',
  'modelSelection',
  'subagent',
  'goal',
  'inbox',
  'conversationContinuation',
];
