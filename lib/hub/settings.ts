import * as v from 'valibot';
import { Id } from '../messages/fields.ts';
import { NoInput } from '../messages/rpc.ts';
import { readSettings } from '../store/settings.ts';
import { serialized } from '../util/async.ts';
import { fromAnyone, fromExtension } from './access.ts';
import type { HubPlatform } from './platform.ts';
import type { Tabs } from './tabs.ts';

export function createSettings(platform: HubPlatform, tabs: Tabs) {
  const read = async () => readSettings(await platform.durable.get('settings'));

  const setSwitch = serialized(async ({ name, on }: { name: string; on: boolean }) => {
    const settings = await read();
    const others = settings.off.filter((other) => other !== name);
    const off = on ? others : [...others, name];
    await platform.durable.set('settings', { ...settings, off });
    await platform.holdSwitchesOff(off).finally(() => tabs.announce('settings'));
  });

  return {
    read,
    procedures: {
      'settings.get': fromAnyone(NoInput, read),
      'settings.switch': fromExtension(v.object({ name: Id, on: v.boolean() }), setSwitch),
    },
  };
}

export type HubSettings = ReturnType<typeof createSettings>;
