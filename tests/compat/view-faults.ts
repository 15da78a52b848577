/**
 * Runs in dsh's page. Makes one of its views throw while that is busy, and resolves after `timeoutMs` with `busy`,
 * or sooner with `released`, or with `reported` if Lifeline shows a notice.
 */
export async function breakView(defect, sessionId, timeoutMs) {
  const { root, plan } = pageFaults;
  const { manager } = root.get('sessions');
  const slots = [
    'settings.general.item',
    'settings.general.group.display.item',
    'settings.section',
    'settings.onboarding',
    'settings.plugin.item',
    'plugins.item',
  ];
  const entries = slots
    .flatMap((slot) => root.get('slots').entries(slot))
    .filter(({ inject }) => inject?.length === 0);
  const findFace = (id) => entries.find(({ options }) => id.test(options.id ?? options.key)).inject();
  const readStores = (face) => Object.values(face.hooks).map((store) => store.getSnapshot() ?? {});
  const isBusy = (face) =>
    readStores(face).some(
      ({ status, saving, catalogStatus }) =>
        /loading|saving/.test(status) || saving || catalogStatus === 'loading',
    );
  const answerWith = (method, value) =>
    Object.assign(plan, { answerCall: { method, result: { ok: true, value } } });
  const rejectOnce = (owner, method) => {
    owner[method] = () => delete owner[method] && Promise.reject(new Error(`${method} threw`));
  };
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  /** Each starts the fault, and returns the test of whether the view is still busy. */
  const faults = {
    D9() {
      answerWith('session/list', { items: null });
      manager.refreshList();
      return () => manager.listState === 'loading';
    },
    D10() {
      answerWith('subagents/list|session/projections', { entries: null });
      const loads = manager.catalogs ?? manager.projectionLoads;
      loads.delete(sessionId);
      manager[manager.catalogs ? 'refreshSubagents' : 'refreshProjections'](sessionId);
      return () => loads.get(sessionId).state === 'loading';
    },
    D11() {
      const { list } = root.get('workspaces');
      list.handleCarrierFailure();
      Promise.resolve().then(() => list.handleStreamFailure(new Error('the stream threw')));
      return () => list.state === 'loading';
    },
    D12() {
      const face = findFace(/subagent/);
      answerWith('atalog', null);
      face.toggleEnabled();
      face.retryCatalog();
      return () => isBusy(face);
    },
    D15() {
      const face = findFace(/permission/);
      rejectOnce((root.get('configForms') ?? root.get('settingsScope')).describe(), 'ensure');
      face.load();
      return () => isBusy(face);
    },
    async D16() {
      const face = findFace(/permission/);
      await face.load();
      answerWith('settings/mutate', null);
      face.select('read-only');
      return () => isBusy(face);
    },
    D17() {
      const face = findFace(/^models$/);
      answerWith('llm/listProviders', null);
      face.controller.load();
      return () => isBusy(face);
    },
    D18() {
      const face = findFace(/welcome/);
      rejectOnce(face.controller.scope, 'set');
      face.controller.acknowledge();
      return () => isBusy(face);
    },
  };

  const readNotice = () =>
    document.getElementById('dsh-lifeline-panel')?.shadowRoot.querySelector('[data-notice=view-failed]')
      ?.textContent;
  const earlierNotice = readNotice();
  const isStillBusy = await faults[defect]();
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline;) {
    await sleep(200);
    if (!isStillBusy()) return 'released';
    if (readNotice() && readNotice() !== earlierNotice) return 'reported';
  }
  return 'busy';
}
