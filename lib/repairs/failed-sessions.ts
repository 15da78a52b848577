import { LABEL_ROWS, ROW_SESSION, sessionRows } from '../dsh/sidebar.ts';
import { defineText } from '../i18n/text.ts';
import { defineRepair, NO_CLIENT, NoMatchError } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Unmarked failed sessions',
    fixes:
      'In the sidebar a failed session has a green dot, or loses its red one before the failure is dealt with.',
  },
  zh: {
    name: '失败的会话没有标记',
    fixes: '失败的会话在侧边栏里显示为绿点，或者红点在问题处理之前就消失了。',
  },
});

interface Fiber {
  return: Fiber | null;
  memoizedProps?: { node?: { id?: unknown } };
}

/** A row's element is this close below the component that has its session. */
const MAX_DEPTH = 8;

function sessionOf(fiber: Fiber | null, depth = 0): string | undefined {
  if (!fiber || depth > MAX_DEPTH) return;
  const id = fiber.memoizedProps?.node?.id;
  return typeof id === 'string' ? id : sessionOf(fiber.return, depth + 1);
}

/** From 0.1.7 a row has its session in an attribute. Before that, only React's props have it. */
const findSessionId = (row: HTMLElement) =>
  /^session:(.+)/.exec(row.dataset.rowKey ?? '')?.[1] ??
  sessionOf(Object.entries(row).find(([key]) => key.startsWith('__reactFiber$'))?.[1]);

/** Labels the sidebar's rows with their sessions, so that the inbox can mark those that failed. */
export const failedSessions = defineRepair({
  id: 'failed-sessions',

  detect: ({ client }) => (client ? { target: client } : NO_CLIENT),

  apply(_client, run) {
    run.onEnd(() => {
      for (const row of sessionRows()) row.removeAttribute(ROW_SESSION);
    });
    run.listen(window, LABEL_ROWS, () => {
      const rows = sessionRows();
      for (const row of rows) {
        const id = findSessionId(row);
        if (id && row.getAttribute(ROW_SESSION) !== id) row.setAttribute(ROW_SESSION, id);
      }
      if (rows.length > 0 && !rows.some((row) => row.hasAttribute(ROW_SESSION))) {
        throw new NoMatchError('The sidebar’s rows name no sessions.');
      }
    });
  },
});
