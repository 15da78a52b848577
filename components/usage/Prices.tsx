import { useEffect, useRef, useState } from 'preact/hooks';
import { usageText } from '../../lib/i18n/usage.ts';
import { usageSettingsText } from '../../lib/i18n/usage-settings.ts';
import { lastDays } from '../../lib/usage/days.ts';
import type { Preferences } from '../../lib/usage/preferences.ts';
import { type Route, TOKEN_KINDS } from '../../lib/usage/row.ts';
import { useApp, useHubQuery, useText } from '../app.ts';
import { Button } from '../ui/Button.tsx';
import { Choice, CurrencyChoice, Field, PreferencesForm } from './Form.tsx';
import { type Overview, useFormats, useToday } from './hooks.ts';

const SUGGESTED_FROM_DAYS = 90;

interface Props {
  overview: Overview;
  /** The route that the user has asked to price. */
  wanted: Route | undefined;
}

export function Prices(props: Props) {
  const text = useText(usageSettingsText);
  const [isOpen, setOpen] = useState(false);
  useEffect(() => props.wanted && setOpen(true), [props.wanted]);
  return (
    <details
      class="card usage-fold"
      data-fold="prices"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>{text.prices}</summary>
      {isOpen && <PriceForms key={JSON.stringify(props.wanted)} {...props} />}
    </details>
  );
}

function PriceForms({ overview: { preferences, pricedProviders }, wanted }: Props) {
  const text = { ...useText(usageText), ...useText(usageSettingsText) };
  const range = lastDays(SUGGESTED_FROM_DAYS, useToday());
  const routes = useHubQuery('usage.report', { ...range, by: 'model' }, 'usage').data?.routes ?? [];
  const providers = routes.map(({ provider }) => provider);
  const forms = useRef<HTMLDivElement>(null);
  useEffect(() => wanted && forms.current?.querySelector<HTMLElement>('[name=input]')?.focus(), [wanted]);
  /** A name that differs from a used one only in letter case is that one. */
  const spelled = (typed: string, names: string[]) =>
    names.includes(typed)
      ? typed
      : (names.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed);
  const models = routes.map(({ model }) => model);

  return (
    <div class="stack" ref={forms}>
      <p class="small muted">{text.pricesHint}</p>
      <OwnPrices preferences={preferences} />
      <h2>{text.modelPrice}</h2>
      <PreferencesForm
        name="model-price"
        read={({ requiredText, requiredAmount, amount, currency }) => {
          const price = {
            provider: spelled(requiredText('provider'), providers),
            model: spelled(requiredText('model'), models),
            input: requiredAmount('input'),
            output: requiredAmount('output'),
            cacheRead: amount('cacheRead'),
            cacheWrite: amount('cacheWrite'),
            currency: currency(),
          };
          return { kind: 'price', route: price, price };
        }}
      >
        <Field name="provider" label={text.provider} value={wanted?.provider} suggestions={providers} />
        <Field name="model" label={text.model} value={wanted?.model} suggestions={models} />
        <Field name="input" label={text.kinds.input} />
        <Field name="output" label={text.kinds.output} />
        <Field name="cacheRead" label={text.kinds.cacheRead} placeholder={text.sameAsInput} />
        <Field name="cacheWrite" label={text.kinds.cacheWrite} placeholder={text.sameAsInput} />
        <CurrencyChoice value={preferences.currency} />
      </PreferencesForm>
      <h2>{text.providerRule}</h2>
      <PreferencesForm
        name="provider-rule"
        read={({ requiredText, text: typed, amount }) => {
          const rule = {
            provider: spelled(requiredText('provider'), providers),
            pricedAs: typed('pricedAs') || undefined,
            multiplier: amount('multiplier') ?? 1,
            subscription: typed('billing') ? typed('billing') === 'subscription' : undefined,
          };
          return { kind: 'rule', provider: rule.provider, rule };
        }}
      >
        <Field name="provider" label={text.provider} value={wanted?.provider} suggestions={providers} />
        <Choice
          name="pricedAs"
          label={text.pricedAs}
          value=""
          options={[['', text.ownList], ...pricedProviders.map((name): [string, string] => [name, name])]}
        />
        <Field name="multiplier" label={text.multiplier} placeholder="1" />
        <Choice name="billing" label={text.billing} value="" options={Object.entries(text.billings)} />
      </PreferencesForm>
    </div>
  );
}

function OwnPrices({ preferences }: { preferences: Preferences }) {
  const { hub } = useApp();
  const text = { ...useText(usageText), ...useText(usageSettingsText) };
  const formats = useFormats();
  const { models, providers } = preferences;
  const lines = [
    ...models.map((price) => ({
      name: `${price.provider} / ${price.model}`,
      terms: TOKEN_KINDS.map(
        (kind) => `${text.kinds[kind]} ${formats.amount(price[kind] ?? price.input, price.currency)}`,
      ),
      removal: { kind: 'price', route: price } as const,
    })),
    ...providers.map((rule) => ({
      name: rule.provider,
      terms: [
        `${rule.pricedAs ?? rule.provider} × ${rule.multiplier}`,
        ...(rule.subscription ? [text.subscription] : []),
      ],
      removal: { kind: 'rule', provider: rule.provider } as const,
    })),
  ];
  return (
    <ul class="usage-parts">
      {lines.map(({ name, terms, removal }) => (
        <li key={name} class="row">
          <div class="grow wrap">
            {name}
            <p class="small muted">{terms.join(' · ')}</p>
          </div>
          <Button aria-label={`${text.remove} ${name}`} onPress={() => hub.call('usage.edit', removal)}>
            {text.remove}
          </Button>
        </li>
      ))}
    </ul>
  );
}
