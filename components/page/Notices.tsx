import { useState } from 'preact/hooks';
import { HEARTBEAT_PATCH, historyFault } from '../../lib/dsh/causes.ts';
import { commonText } from '../../lib/i18n/common.ts';
import { noticeText } from '../../lib/i18n/notices.ts';
import type { Notice } from '../../lib/messages/page-status.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { Toast } from '../ui/Toast.tsx';

/** What could not be healed, with its cause and a way out. */
export function Notices({ tab }: { tab: Tab }) {
  const text = useText(noticeText);
  const status = tab.page.status.value;
  const [closed, setClosed] = useState(false);
  return (
    <div class="stack notices" role="status">
      {status?.late && !closed && (
        <Toast kind="late" title={text.titles.late} onClose={() => setClosed(true)}>
          <p class="muted">{text.late}</p>
          <ReloadButton />
        </Toast>
      )}
      {status?.notices.map((notice) => (
        <RepairNotice key={notice.repair} notice={notice} tab={tab} />
      ))}
    </div>
  );
}

function RepairNotice({ notice, tab }: { notice: Notice; tab: Tab }) {
  const text = useText(noticeText);
  const common = useText(commonText);
  const { repair, kind, message, code } = notice;
  const fault = kind === 'history-failed' ? historyFault(notice) : undefined;
  const advice = kind === 'history-slow' ? text.slow : fault && text[fault];
  return (
    <Toast kind={kind} title={text.titles[kind]} onClose={() => tab.page.send({ type: 'dismiss', repair })}>
      {advice && <p class="muted wrap">{advice}</p>}
      {fault === 'tooLarge' ? (
        <pre>{HEARTBEAT_PATCH}</pre>
      ) : (
        message && <pre>{code ? `${message} (${code})` : message}</pre>
      )}
      {notice.canRetry && (
        <Button class="primary" data-retry onPress={() => tab.page.send({ type: 'retry', repair })}>
          {common.tryAgain}
        </Button>
      )}
      {kind === 'view-failed' && !notice.canRetry && <ReloadButton />}
    </Toast>
  );
}

function ReloadButton() {
  return (
    <Button class="primary" data-reload onPress={() => location.reload()}>
      {useText(commonText).reload}
    </Button>
  );
}
