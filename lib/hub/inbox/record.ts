import { type AutoSettings, planAuto } from '../../requests/auto-continue.ts';
import { type Card, isSettling } from '../../requests/card.ts';
import type { TurnReport } from '../../requests/turn.ts';
import type { Head, InboxWrite } from '../../store/cards.ts';
import { startingWith } from '../../store/keys.ts';
import { releaseBatch, stopBatch } from './batches.ts';
import { closed } from './store.ts';

export interface Recording {
  origin: string;
  /** Failures from before this are none of the inbox's business. */
  since: number;
  auto: AutoSettings;
}

export interface Recorded {
  /** Whether a view has anything new to show. */
  changed: boolean;
  /** A plan may have been given a time. */
  hasPlanned?: boolean;
  /** A new card, or one that auto-continue has handed back to the user. */
  opened?: Card;
}

/** A turn's end outranks any seq: a host that crashes can lose the newest events of its log. */
function isOlder(report: TurnReport, head: Head): boolean {
  const ended = ({ outcome }: Head | TurnReport) => Number(outcome !== 'running');
  return (report.turn - head.turn || ended(report) - ended(head) || report.seq - head.seq) < 0;
}

/** Only a person's prompt or a completed turn ends a streak. Our own message never does, however late it runs. */
function streakAfter(previous: Card | undefined, { turn, byUser }: TurnReport): number {
  return !previous || previous.recovered || byUser ? 0 : previous.streak + turn - previous.turn;
}

/** Closes the card that a later turn has left behind, and lets its group know how that turn fares. */
async function moveOn(tx: InboxWrite, card: Card, { outcome, answered }: TurnReport): Promise<boolean> {
  const wentWell = outcome === 'completed' || (outcome === 'running' && answered);
  const isBatchNews = !!card.batch && (wentWell || outcome !== 'running');
  // The group's Continue is not known to have gone out here, so this turn may be the user's own, days later.
  const wasPassedBy =
    card.state === 'open' && !card.plan && !card.intent?.accepted && !isSettling(card, Date.now());
  if (card.batch && wasPassedBy) await stopBatch(tx, card);
  else if (isBatchNews) await (wentWell ? releaseBatch : stopBatch)(tx, card);
  const recovered = card.recovered || outcome === 'completed';
  if (card.state === 'closed' && !!card.recovered === recovered) return isBatchNews;
  const next = card.state === 'open' ? closed(card, card.intent ? 'continued' : 'moved-on') : card;
  await tx.objectStore('cards').put({ ...next, recovered });
  return true;
}

/** Takes one tab's report. The same report again, or an older one, changes nothing. */
export async function record(
  tx: InboxWrite,
  report: TurnReport,
  { origin, since, auto }: Recording,
): Promise<Recorded> {
  const [cards, heads] = [tx.objectStore('cards'), tx.objectStore('heads')];
  const { session, turn, seq, time, outcome, delay, failed } = report;
  const { sessionId } = session;
  const [head, cursor] = await Promise.all([
    heads.get([origin, sessionId]),
    cards.openCursor(startingWith(origin, sessionId), 'prev'),
  ]);
  if (head && isOlder(report, head)) return { changed: false };
  const latest = cursor?.value;
  const delayed = delay && { ...session, delay };
  heads.put({ origin, sessionId, turn, seq, time, outcome, delayed });

  let changed =
    JSON.stringify(delayed) !== JSON.stringify(head?.delayed) || (head?.outcome === 'failed') !== !!failed;
  if (latest && latest.turn < turn) changed = (await moveOn(tx, latest, report)) || changed;
  if (!failed) return { changed, hasPlanned: !!latest?.batch };

  if (latest?.turn === turn) {
    const facts = { ...session, title: session.title ?? latest.title, route: session.route ?? latest.route };
    // A tab that joined in mid-turn knows of fewer attempts.
    const known = failed.attempts.length < latest.attempts.length ? { stranded: failed.stranded } : failed;
    const next = { ...latest, ...facts, ...known, seq: latest.seq };
    const isHandedBack = next.stranded > 0 && next.plan?.by === 'auto';
    if (isHandedBack) next.plan = undefined;
    cards.put(next);
    changed ||= JSON.stringify(next) !== JSON.stringify(latest);
    return { changed, opened: isHandedBack ? next : undefined };
  }
  const wasCleared = head?.turn === turn && head.outcome === 'failed';
  if (wasCleared || failed.time < since) return { changed };

  const card: Card = {
    ...session,
    ...failed,
    origin,
    turn,
    state: 'open',
    streak: streakAfter(latest, report),
  };
  // Under a host's second name the failure is no news, and gets no second countdown.
  const isFirst = (await cards.index('twins').count([sessionId, card.seq])) === 0;
  if (isFirst && report.witnessed) Object.assign(card, planAuto(card, auto, Date.now()));
  cards.put(card);
  return { changed: true, hasPlanned: !!card.plan, opened: isFirst ? card : undefined };
}
