// @vitest-environment happy-dom
import { signal } from '@preact/signals';
import { act, cleanup, fireEvent } from '@testing-library/preact';
import { afterEach, expect, test, vi } from 'vitest';
import { useOtherModel } from '../../components/inbox/other-model.tsx';
import { Panel } from '../../components/page/Panel.tsx';
import { createPanelState } from '../../components/page/state.ts';
import { Shortcuts } from '../../components/Shortcuts.tsx';
import { Emitter } from '../../lib/util/emitter.ts';
import { show, waitingHub } from './support.tsx';

afterEach(cleanup);

const pressEscape = (more = {}) => fireEvent.keyDown(document.activeElement, { key: 'Escape', ...more });

function typingInDsh() {
  const tab = { shortcutPressed: new Emitter(), settings: signal({ off: [] }) };
  const panel = createPanelState();
  show([<textarea key="draft" id="composer" />, <Panel key="panel" tab={tab} panel={panel} />], waitingHub());
  document.querySelector('#composer').focus();
  return {
    panel,
    pressShortcut: () => act(() => tab.shortcutPressed.emit()),
    seen: () => [!!document.querySelector('.panel'), document.activeElement.id],
  };
}

test.each(['the shortcut', 'Escape'])('%s closes the panel, and the typing goes on', (key) => {
  const { pressShortcut, seen } = typingInDsh();
  pressShortcut();
  expect(seen()).toEqual([true, 'tab-requests']);
  (key === 'Escape' ? pressEscape : pressShortcut)();
  expect(seen()).toEqual([false, 'composer']);
});

test('the shortcut first enters a panel that opened by itself', () => {
  const { panel, pressShortcut, seen } = typingInDsh();
  act(() => panel.open({ focus: false }));
  expect(seen()).toEqual([true, 'composer']);
  pressShortcut();
  expect(seen()).toEqual([true, 'tab-requests']);
  pressShortcut();
  expect(seen()).toEqual([false, 'composer']);
});

test('the Escape that cancels an input method’s word leaves the panel open', () => {
  const { pressShortcut, seen } = typingInDsh();
  pressShortcut();
  pressEscape({ isComposing: true });
  expect(seen()).toEqual([true, 'tab-requests']);
});

test.each(['Escape', 'a pick'])(
  '%s closes only the model picker, and its button gets the focus',
  async (way) => {
    const [hub, onPick, onKeyDown] = [waitingHub(), vi.fn(), vi.fn()];
    function Actions() {
      const { toggle, picker } = useOtherModel({ origin: 'http://127.0.0.1' }, onPick);
      return (
        <div role="dialog" onKeyDown={onKeyDown}>
          {toggle}
          {picker}
        </div>
      );
    }
    const { getByText, findByText, container } = show(<Actions />, hub);
    fireEvent.click(getByText('Another model…'));
    hub.calls.at(-1).resolve({ groups: [{ id: 'p', models: [{ id: 'm' }] }], restoresDefault: true });
    const confirm = await findByText('Continue with this model');
    confirm.focus();
    if (way === 'Escape') pressEscape();
    else fireEvent.click(confirm);
    expect(container.querySelector('select')).toBeNull();
    expect(document.activeElement).toBe(getByText('Another model…'));
    expect(onKeyDown).not.toHaveBeenCalled();
    expect(onPick).toHaveBeenCalledTimes(way === 'Escape' ? 0 : 1);
  },
);

test.each([
  [{ 'page-panel': 'Ctrl+U', 'side-panel': '' }, ['Ctrl+U', 'No shortcut set']],
  [{}, []],
])('the shortcuts %j are shown as the browser has them', (keys, shown) => {
  const { container } = show(<Shortcuts keys={keys} />);
  expect([...container.querySelectorAll('dd')].map((key) => key.textContent)).toEqual(shown);
});
