import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { quotaText } from '../../lib/i18n/usage.ts';
import { QUOTA_REFRESH_MS, QUOTA_WINDOWS, type Quota, type Wallet } from '../../lib/usage/quota.ts';
import { groupBy } from '../../lib/util/maps.ts';
import { useApp, useText } from '../app.ts';
import { useHostName } from '../sites/host-name.ts';
import { useFormats } from './hooks.ts';
import { Meter } from './Meter.tsx';

/** Asks each minute while the view can be seen, and when a host's tab comes or goes. */
function useQuotas() {
  const { hub } = useApp();
  const [quotas, setQuotas] = useState<(Quota & { origin: string })[]>([]);
  useEffect(() => {
    const mounted = new AbortController();
    const ask = () => {
      if (!document.hidden) hub.call('usage.quotas', {}).then(setQuotas, () => {});
    };
    const timer = setInterval(ask, QUOTA_REFRESH_MS);
    document.addEventListener('visibilitychange', ask, mounted);
    hub.changed.on((topic) => topic === 'tabs' && ask(), mounted.signal);
    ask();
    return () => {
      mounted.abort();
      clearInterval(timer);
    };
  }, [hub]);
  return quotas;
}

interface CardProps {
  title: string;
  origin: string;
  reading: { readAt?: number; stale: boolean };
  children: ComponentChildren;
}

function QuotaCard({ title, origin, reading: { readAt, stale }, children }: CardProps) {
  const text = useText(quotaText);
  const formats = useFormats();
  const hostName = useHostName();
  const { inPage } = useApp();
  return (
    <section class="card stack" data-quota={stale ? 'stale' : 'fresh'}>
      <div class="row wraps usage-quota-head">
        <h2 class="wrap">{title}</h2>
        {!inPage && <span class="small muted wrap">{hostName(origin)}</span>}
      </div>
      {stale && (
        <p class="small usage-warning">{readAt ? text.stale(formats.moment(readAt)) : text.unavailable}</p>
      )}
      {children}
    </section>
  );
}

/** Currencies are never added together. An empty wallet shows only where no other of its kind has money. */
function Wallets({ wallets }: { wallets: Wallet[] }) {
  const text = useText(quotaText);
  const formats = useFormats();
  return (
    <dl class="usage-list">
      {[...groupBy(wallets, ({ isBonus }) => (isBonus ? text.bonus : text.toppedUp))].map(
        ([label, ofKind]) => {
          const filled = ofKind.filter(({ amount }) => amount !== 0);
          return (
            <div key={label} class="row">
              <dt class="grow muted">{label}</dt>
              <dd class="numeric">
                {(filled.length > 0 ? filled : ofKind)
                  .map(({ amount, currency }) => formats.amount(amount, currency))
                  .join(' + ')}
              </dd>
            </div>
          );
        },
      )}
    </dl>
  );
}

export function Quotas() {
  const text = useText(quotaText);
  const formats = useFormats();
  return (
    <>
      {useQuotas().flatMap(({ origin, accounts, fallback, balance }) => [
        fallback && (
          <p key={`${origin} fallback`} class="usage-notice wrap">
            {text.fallback(fallback.from, fallback.to, formats.moment(fallback.at))}
            {Object.hasOwn(text.reasons, fallback.reason) && text.reasons[fallback.reason]}
          </p>
        ),
        ...accounts.map(({ id, name, value, ...reading }) => (
          <QuotaCard
            key={`${origin}/${id}`}
            title={name ? `OpenCode Go · ${name}` : 'OpenCode Go'}
            origin={origin}
            reading={reading}
          >
            {value &&
              QUOTA_WINDOWS.map((window) => (
                <div key={window}>
                  <Meter
                    label={text.windows[window]}
                    detail={text.used(formats.percent(value[window].percent, 100))}
                    share={value[window].percent / 100}
                  />
                  <p class="small muted numeric">{text.resets(formats.moment(value[window].resetsAt))}</p>
                </div>
              ))}
          </QuotaCard>
        )),
        balance && (
          <QuotaCard key={`${origin} balance`} title={text.balance} origin={origin} reading={balance}>
            {balance.value && <Wallets wallets={balance.value} />}
          </QuotaCard>
        ),
      ])}
    </>
  );
}
