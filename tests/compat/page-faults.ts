/**
 * Runs first in dsh's page, in every engine, and stands between it and the network. `pageFaults.plan` names what to
 * damage. A plan under the session storage key `plan` applies from the start of a load.
 */
export function installPageFaults() {
  const NativeProxy = Proxy;
  const proxies = [];
  const plan = JSON.parse(sessionStorage.plan ?? '{}');
  sessionStorage.removeItem('plan');
  const pageFaults = {
    plan,
    hitCount: 0,
    /** dsh's root Cordis context, which is a proxy of an object with these fields. */
    get root() {
      return proxies.find(
        ([target]) => Object.hasOwn(target, 'fiber') && Object.hasOwn(target, 'events'),
      )?.[1];
    },
    findSession: (sessionId) => pageFaults.root?.get('sessions')?.binding(sessionId)?.session,
  };
  globalThis.pageFaults = pageFaults;
  new Function(plan.script ?? '')();
  globalThis.Proxy = new NativeProxy(NativeProxy, {
    construct(_, args) {
      const proxy = new NativeProxy(...args);
      if (proxies.length < 1000) proxies.push([args[0], proxy]);
      return proxy;
    },
  });

  /** Each entry of the plan applies once. */
  function takeFault(name, applies = () => true) {
    const fault = plan[name];
    if (!fault || !applies(fault)) return;
    delete plan[name];
    pageFaults.hitCount++;
    return fault;
  }

  /** Returns the text to deliver in place of a frame, `''` to drop it, or nothing to leave it. */
  function filterFrame(socket, text) {
    const frame = JSON.parse(text);
    const endpoint = socket.endpoints.get(frame.streamId);
    // The legacy protocol has one stream for all sessions.
    const streamKey = frame.streamId ?? frame.payload?.sessionId;
    const isHistory = endpoint === 'session/follow' || frame.method === 'session/event';
    if (isHistory && takeFault('muteHistory')) socket.mutedKeys.add(streamKey);
    if (socket.mutedKeys.has(streamKey)) return '';
    const damage = takeFault(
      'damageFrame',
      (fault) => fault.endpoint === endpoint && fault.type === frame.value?.type,
    );
    return damage && JSON.stringify({ ...frame, value: { ...frame.value, ...damage.fields } });
  }

  globalThis.WebSocket = class extends WebSocket {
    /** The endpoints of dsh's own streams. */
    endpoints = new Map();
    mutedKeys = new Set();

    constructor(...args) {
      super(...args);
      this.addEventListener('message', (event) => {
        const data = event.isTrusted ? filterFrame(this, event.data) : undefined;
        if (data === undefined) return;
        event.stopImmediatePropagation();
        if (data) this.dispatchEvent(new MessageEvent('message', { data }));
      });
    }

    send(text) {
      const { type, streamId, endpoint } = JSON.parse(text);
      if (type === 'open' && !streamId.startsWith('lifeline')) this.endpoints.set(streamId, endpoint);
      super.send(
        endpoint && endpoint === plan.removedEndpoint ? text.replace(endpoint, 'removed/endpoint') : text,
      );
    }
  };

  const nativeFetch = fetch;
  globalThis.fetch = (url, init) => {
    const { rpcId = 'lifeline', method } = String(init?.body).includes('"client-request"')
      ? JSON.parse(init.body)
      : {};
    const isMatch = (fault) => !rpcId.startsWith('lifeline') && new RegExp(fault.method).test(method);
    const fault = takeFault('answerCall', isMatch);
    return fault
      ? Promise.resolve(Response.json({ type: 'server-response', rpcId, result: fault.result }))
      : nativeFetch(url, init);
  };
}
