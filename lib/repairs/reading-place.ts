import type { Session } from '../dsh/client.ts';
import { type ReadingPlace, readingPlace, returnTo } from '../dsh/transcript.ts';
import { defineText } from '../i18n/text.ts';
import { Scope } from '../util/scope.ts';
import { defineRepair, NO_CLIENT, type RepairRun } from './repair.ts';

export const text = defineText({
  en: {
    name: 'Lost reading place',
    fixes: 'After a reconnect, the earlier messages that you were reading are gone.',
  },
  zh: { name: '阅读位置丢失', fixes: '重连后，正在阅读的较早消息不见了。' },
});

/** How long after a reconnect the reloaded history may take to come. */
const RELOAD_MS = 30_000;
const READER_INPUT = ['wheel', 'touchmove', 'pointerdown'];

/** After a reconnect dsh shows only the newest page of history, wherever the user had been reading. */
export const keepReadingPlace = defineRepair({
  id: 'reading-place',

  detect: ({ client, link }) => (client ? { target: { client, link } } : NO_CLIENT),

  apply({ client, link }, run) {
    let watch: Scope | undefined;
    run.onEnd(() => watch?.end());
    run.on(link.stateChanged, (state) => {
      if (state !== 'live') return;
      watch?.end();
      const session = client.openSession;
      const place = session?.openState === 'open' && readingPlace();
      if (place) watch = holdPlace(session, place, run);
    });
  },
});

function holdPlace(session: Session, place: ReadingPlace, run: RepairRun): Scope {
  const watch = new Scope(
    run.guard((error) => {
      throw error;
    }),
  );
  const { baseSeq } = session;
  let askedAt: number | undefined;
  const restore = watch.guard(async () => {
    if (session.openState !== 'open' || session.baseSeq === askedAt) return;
    if (session.baseSeq > baseSeq && session.hasMore) {
      if (askedAt === undefined) run.steppedIn();
      askedAt = session.baseSeq;
      await session.loadOlder();
    } else if (askedAt !== undefined) {
      // Twice, so that dsh has drawn the page that has just come.
      await new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame));
      if (!watch.signal.aborted) returnTo(place);
      watch.end();
    }
  });
  watch.onEnd(session.subscribe(restore));
  watch.poll(() => {
    restore();
    return 100;
  });
  watch.after(RELOAD_MS, () => watch.end());
  for (const type of READER_INPUT) watch.listen(window, type, () => watch.end());
  return watch;
}
