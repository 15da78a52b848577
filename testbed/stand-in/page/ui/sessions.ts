import type { Observable } from '../../client/observable.ts';
import type { Block, HistoryRecord } from '../../wire/session-events.ts';

/** The parts of dsh's real `sessions` service that the chat view uses. */
export interface Sessions {
  list: Observable<{
    ids: string[];
    byId: Record<string, { displayTitle: string; running: boolean; origin?: string }>;
    current?: string;
  }>;
  open(id: string): void;
  create(): Promise<string>;
  scopeOf(scope: unknown): string | undefined;
  binding(id: string): { session: Session; eventSource: Observable<EventWindow> } | undefined;
}

export interface Session
  extends Observable<{
    openState: 'cold' | 'loading' | 'open' | 'error';
    openError: { code: string; message: string } | null;
    promptError: { error: { message: string } } | null;
    running: boolean;
    hasMore: boolean;
  }> {
  prompt(content: Block[], mode: 'queue'): Promise<{ ok: boolean }>;
  cancel(): Promise<unknown>;
  loadOlder(): Promise<void>;
}

export interface EventWindow {
  entries: HistoryRecord[];
  change: { kind: 'replace' | 'prepend' | 'append'; entries: HistoryRecord[] };
}
