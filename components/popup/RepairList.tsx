import { popupText } from '../../lib/i18n/popup.ts';
import { isBroken } from '../../lib/messages/limitations.ts';
import type { RepairStatus } from '../../lib/messages/page-status.ts';
import { REPAIRS } from '../../lib/repairs/index.ts';
import type { Repair } from '../../lib/repairs/repair.ts';
import { textOf } from '../../lib/repairs/texts.ts';
import type { Settings } from '../../lib/store/settings.ts';
import { useText } from '../app.ts';
import { SettingSwitch } from '../ui/SettingSwitch.tsx';

const TONES: Partial<Record<RepairStatus['state'], string>> = {
  active: 'ok',
  'no-match': 'warn',
  failed: 'bad',
};

interface Props {
  settings: Settings;
  /** Absent when the tab is not dsh. */
  statuses: RepairStatus[] | undefined;
  disabled: boolean;
}

/** A repair that has stopped working is always in sight, and the others then make room. */
export function RepairList({ statuses, ...shared }: Props) {
  const text = useText(popupText);
  const statusOf = ({ id }: Repair) => statuses?.find((status) => status.id === id);
  const hasStopped = (repair: Repair) => isBroken(statusOf(repair) ?? { state: 'off' });
  const rows = (repairs: Repair[]) => (
    <ul class="switch-list">
      {repairs.map((repair) => (
        <RepairRow key={repair.id} repair={repair} status={statusOf(repair)} {...shared} />
      ))}
    </ul>
  );
  const broken = REPAIRS.filter(hasStopped);
  const active = statuses?.filter(({ state }) => state === 'active').length;
  const off = REPAIRS.filter(({ id }) => shared.settings.off.includes(id)).length;
  const steppedIn = statuses?.reduce((sum, { count }) => sum + count, 0);
  const summary = [
    active && text.active(active),
    off && text.switchedOff(off),
    steppedIn && text.steppedIn(steppedIn),
  ];
  return (
    <>
      {broken.length > 0 && rows(broken)}
      <details class="fold" name="popup" data-fold="repairs" open={!!statuses && broken.length === 0}>
        <summary>
          {text.repairs} <span class="muted small truncate">{summary.filter(Boolean).join(' · ')}</span>
        </summary>
        {rows(REPAIRS.filter((repair) => !hasStopped(repair)))}
      </details>
    </>
  );
}

function RepairRow({
  repair,
  status,
  ...shared
}: { repair: Repair; status?: RepairStatus } & Omit<Props, 'statuses'>) {
  const text = useText(popupText);
  const { name, fixes } = useText(textOf(repair));
  const id = `repair-${repair.id}`;
  return (
    <li class="row" data-repair={repair.id} data-state={status?.state} data-count={status?.count}>
      <details class="grow">
        <summary>
          <span class="truncate">{name}</span>
          {status && (
            <span class="state row muted small">
              <span class={`dot ${TONES[status.state] ?? ''}`} />
              {text.states[status.state]}
              {status.count > 0 && ` · ${text.steppedIn(status.count)}`}
            </span>
          )}
        </summary>
        <p id={id} class="muted small">
          {fixes}
        </p>
        {status?.reason && TONES[status.state] && (
          <p class="error small wrap" lang="en">
            {status.reason}
          </p>
        )}
      </details>
      <SettingSwitch name={repair.id} aria-label={name} aria-describedby={id} {...shared} />
    </li>
  );
}
