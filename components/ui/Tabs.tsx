import type { ComponentChild } from 'preact';

export interface TabEntry {
  id: string;
  label: string;
  view: ComponentChild;
}

interface Props {
  tabs: TabEntry[];
  selected: string | undefined;
  onSelect(id: string): void;
  /** Shown at the end of the bar. */
  children?: ComponentChild;
}

export function Tabs({ tabs, selected, onSelect, children }: Props) {
  const index = Math.max(
    0,
    tabs.findIndex(({ id }) => id === selected),
  );
  const current = tabs[index];
  const step = (event: KeyboardEvent) => {
    const places: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
    const to = ((places[event.key] ?? Number.NaN) + tabs.length) % tabs.length;
    const next = tabs[to];
    if (!next) return;
    event.preventDefault();
    onSelect(next.id);
    (event.currentTarget as HTMLElement).querySelectorAll('button')[to]?.focus();
  };
  return (
    <>
      <div class="tabs">
        <div role="tablist" onKeyDown={step}>
          {tabs.map(({ id, label }) => (
            <button
              key={id}
              type="button"
              role="tab"
              id={`tab-${id}`}
              aria-selected={id === current?.id}
              tabIndex={id === current?.id ? 0 : -1}
              onClick={() => onSelect(id)}
            >
              {label}
            </button>
          ))}
        </div>
        {children}
      </div>
      {current && (
        <div
          key={current.id}
          class="tab-panel"
          role="tabpanel"
          aria-labelledby={`tab-${current.id}`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a panel that scrolls must be reachable by keyboard
          tabIndex={0}
        >
          {current.view}
        </div>
      )}
    </>
  );
}
