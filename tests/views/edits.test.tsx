// @vitest-environment happy-dom
import { act, cleanup, fireEvent, screen } from '@testing-library/preact';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FallbackList } from '../../components/companion/FallbackList.tsx';
import { ModelPicker } from '../../components/inbox/ModelPicker.tsx';
import { RequestSettings } from '../../components/inbox/RequestSettings.tsx';
import { HostCard } from '../../components/popup/HostCard.tsx';
import { SettingSwitch } from '../../components/ui/SettingSwitch.tsx';
import { createHubClient } from '../../lib/hub/client.ts';
import { createSites } from '../../lib/hub/sites.ts';
import { createTabs } from '../../lib/hub/tabs.ts';
import { answer } from '../../lib/messages/rpc.ts';
import { fakePlatform } from '../support/platform.ts';
import { show, waitingHub } from './support.tsx';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  cleanup();
  vi.useRealTimers();
});

const origin = 'http://lab:1';
const pass = (ms = 0) => act(() => vi.advanceTimersByTimeAsync(ms));
const hubAnswering = (answers) => ({ ...waitingHub(), call: vi.fn(async (name) => answers[name]) });

test('a host’s retry settings are read once, and again when the hub says that its tab has closed', async () => {
  const hub = hubAnswering({ 'inbox.hosts': [{ origin, hasTab: false }], 'policy.providers': [] });
  const platform = fakePlatform();
  platform.sendToExtensionPages = ({ input }) => hub.changed.emit(input.topic);
  await platform.transient.set('tabs', [{ origin, tabId: 1, status: {} }]);
  const reads = () => hub.call.mock.calls.filter(([name]) => name === 'policy.providers').length;
  show(<RequestSettings />, hub);
  await pass();
  await pass();
  expect(reads()).toBe(1);
  await createTabs(platform).forget(1);
  expect(reads()).toBe(2);
});

test('quick edits of the fallbacks build on each other, and one that fails is taken back', async () => {
  const [a, b, c] = ['a', 'b', 'c'].map((model) => ({ provider: 'p', model }));
  const save = vi.fn(async () => {});
  const list = (stored) => <FallbackList stored={stored} offered={[]} save={save} />;
  const { container, rerender } = show(list([a, b, c]), waitingHub());
  const shown = () => [...container.querySelectorAll('[data-route]')].map((row) => row.dataset.route);
  const remove = ({ model }) => {
    fireEvent.click(container.querySelector(`[data-route=${model}] > :last-child`));
    return pass();
  };
  await remove(a);
  await remove(b);
  expect(save.mock.calls).toEqual([[[b, c]], [[c]]]);
  rerender(list([b, c]));
  await pass();
  expect(shown()).toEqual(['c']);

  rerender(list([c]));
  save.mockRejectedValue(new Error('Host is down.'));
  await remove(c);
  expect(shown()).toEqual(['c']);
  expect(screen.getByRole('status').textContent).toContain('Host is down.');
});

test('a switch keeps its place through the news of another, and follows a later change from elsewhere', async () => {
  const view = (...off) => <SettingSwitch name="b" settings={{ off }} />;
  const { rerender } = show(view(), hubAnswering({}));
  const isOnAfter = async (next, ms = 0) => {
    rerender(next);
    await pass(ms);
    return screen.getByRole('switch').checked;
  };
  fireEvent.click(screen.getByRole('switch'));
  expect(await isOnAfter(view('a'))).toBe(false);
  expect(await isOnAfter(view('a', 'b'))).toBe(false);
  expect(await isOnAfter(view('a'))).toBe(true);

  // This change is overwritten before it is ever seen.
  fireEvent.click(screen.getByRole('switch'));
  expect(await isOnAfter(view('a'))).toBe(false);
  expect(await isOnAfter(view('a'), 5000)).toBe(true);
});

test.each([
  ['a new port', { 'http://lab:2': 'Other' }],
  ['a named port', { [origin]: 'Lab', 'http://lab:2': 'Other' }],
])('refusing the permission for %s leaves the hosts as they were', async (_name, sites) => {
  const platform = fakePlatform({ sites });
  platform.grants = { covers: async () => false, revoke() {}, onChange() {} };
  const { procedures } = createSites({ platform, tabs: { announce: (topic) => hub.changed.emit(topic) } });
  const hub = createHubClient((request) => answer(procedures, request, 'extension'));
  const { container } = show(<HostCard tab={{ origin, enable: async () => false }} />, hub);
  await pass();
  fireEvent.click(container.querySelector('[data-enable]'));
  await pass();
  expect(container.querySelector('.error')).not.toBeNull();
  expect(await platform.durable.get('sites')).toEqual(sites);
});

test.each([
  [true, 'p/a'],
  [false, 'p/b'],
])('a script picks a model (in a dsh page: %s), and the choice is %s', async (inPage, chosen) => {
  const groups = [{ id: 'p', name: 'P', models: ['a', 'b'].map((id) => ({ id, name: id })) }];
  show(<ModelPicker card={{ origin }} />, hubAnswering({ 'inbox.models': { groups } }), 'en', inPage);
  await pass();
  fireEvent.change(screen.getByRole('combobox'), { target: { value: 'p/b' } });
  expect(screen.getByRole('combobox').value).toBe(chosen);
});
