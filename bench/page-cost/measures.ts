import { startDsh } from '../../testbed/dsh/index.ts';
import { firstHistory } from './first-history.ts';
import {
  bigHistory,
  dshWithBigHistory,
  quietStandIn,
  standInWithBigHistory,
  streaming,
} from './main-thread.ts';
import type { Measure } from './measure.ts';

const mainThread = (label: string, rounds: number, start: Measure['start']): Measure => ({
  label,
  rounds,
  start,
  forCpuTime: true,
});

export const MEASURES: Record<string, Measure> = {
  'first-history': { label: 'time to first history, real dsh', rounds: 10, start: firstHistory(false) },
  'first-use': {
    label: 'the same, the one time that the ledger is empty',
    rounds: 2,
    start: firstHistory(true),
  },
  streaming: mainThread('main thread while a long reply streams, real dsh', 2, streaming(startDsh, 50)),
  'fast-streaming': mainThread('the same, five times as fast', 4, streaming(startDsh, 250)),
  'fast-streaming-stand-in': mainThread('that on the stand-in', 2, streaming(quietStandIn, 250)),
  'big-history': mainThread(
    'main thread while 18 MB of history opens, real dsh',
    6,
    bigHistory(dshWithBigHistory),
  ),
  'big-history-stand-in': mainThread('the same on the stand-in', 8, bigHistory(standInWithBigHistory)),
};
