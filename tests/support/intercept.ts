/**
 * Answers dsh's own calls of one method in the host's place, in Chromium. `answer` gets the call's number, from 1,
 * and gives a result, `'never'`, a broken body as `{ body }`, or nothing to let the call through.
 */
export async function interceptCall(tab, method, answer) {
  const calls = [];
  await tab.page.setRequestInterception(true);
  tab.page.on('request', async (request) => {
    const call = request.url().endsWith(`/api/${method}`) && JSON.parse(await request.fetchPostData());
    if (!call || call.rpcId.startsWith('lifeline')) return request.continue();
    const result = answer(calls.push(call), call.payload);
    if (result === 'never') return;
    if (!result) return request.continue();
    const body = result.body ?? JSON.stringify({ type: 'server-response', rpcId: call.rpcId, result });
    return request.respond({ contentType: 'application/json', body });
  });
  return calls;
}
