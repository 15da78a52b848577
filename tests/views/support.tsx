import { render } from '@testing-library/preact';
import { AppContext } from '../../components/app.ts';
import { Emitter } from '../../lib/util/emitter.ts';

/** A hub that keeps each call waiting until the test settles it. */
export function waitingHub() {
  const calls = [];
  const call = (name, input) => {
    const reply = Promise.withResolvers();
    calls.push({ name, input, ...reply });
    return reply.promise;
  };
  return { calls, call, changed: new Emitter() };
}

export function show(view, hub, language = 'en', inPage = false) {
  const app = { hub, language, inPage };
  return render(view, {
    wrapper: ({ children }) => <AppContext.Provider value={app}>{children}</AppContext.Provider>,
  });
}
