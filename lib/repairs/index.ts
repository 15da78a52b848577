import { deadLink } from './dead-link.ts';
import { engineGaps } from './engine-gaps.ts';
import { failedFork } from './failed-fork.ts';
import { failedSessions } from './failed-sessions.ts';
import { manyTabs } from './many-tabs.ts';
import { nativeSource } from './native-source.ts';
import { pendingQuestion } from './pending-question.ts';
import { keepReadingPlace } from './reading-place.ts';
import type { Repair } from './repair.ts';
import { silentSession } from './silent-session.ts';
import { stalledOpen } from './stalled-open.ts';
import { stuckHistory } from './stuck-history.ts';
import { stuckViews } from './stuck-views.ts';

/** In the order that the popup shows them. */
export const REPAIRS: readonly Repair[] = [
  nativeSource,
  stuckHistory,
  stalledOpen,
  deadLink,
  silentSession,
  pendingQuestion,
  keepReadingPlace,
  stuckViews,
  failedFork,
  manyTabs,
  engineGaps,
  failedSessions,
];
