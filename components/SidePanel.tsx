import { useEffect, useState } from 'preact/hooks';
import { commonText } from '../lib/i18n/common.ts';
import { useText } from './app.ts';
import { Announcer } from './inbox/Announcer.tsx';
import { useInbox } from './inbox/hooks.ts';
import { Inbox } from './inbox/Inbox.tsx';
import { RequestSettings } from './inbox/RequestSettings.tsx';
import { Sites } from './sites/Sites.tsx';
import { Pending } from './ui/Pending.tsx';
import { Tabs } from './ui/Tabs.tsx';

export function SidePanel() {
  const text = useText(commonText);
  const [selected, select] = useState(location.hash.slice(1));
  // The usage view is most of the script, so it waits until the inbox is on screen.
  const [usage, setUsage] = useState<typeof import('./usage/AllUsage.tsx')>();
  const wantsUsage = !!useInbox().data || selected === 'usage';
  useEffect(() => void (wantsUsage && import('./usage/AllUsage.tsx').then(setUsage)), [wantsUsage]);
  const tabs = [
    { id: 'requests', label: text.requests, view: <Inbox /> },
    { id: 'usage', label: text.usage, view: usage ? <usage.AllUsage /> : <Pending /> },
    { id: 'settings', label: text.settings, view: <RequestSettings /> },
    { id: 'hosts', label: text.hosts, view: <Sites /> },
  ];
  return (
    <main class="side-panel">
      <h1 class="visually-hidden">{text.name}</h1>
      <Tabs tabs={tabs} selected={selected} onSelect={select} />
      <Announcer />
    </main>
  );
}
