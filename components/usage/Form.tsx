import { type ComponentChildren, createContext } from 'preact';
import { useContext, useId, useState } from 'preact/hooks';
import { usageSettingsText } from '../../lib/i18n/usage-settings.ts';
import { type AmountProblem, parseAmount } from '../../lib/usage/amount.ts';
import { CURRENCIES, type Currency, type PreferencesEdit } from '../../lib/usage/preferences.ts';
import { messageOf } from '../../lib/util/async.ts';
import { useApp, useText } from '../app.ts';

type Problems = Record<string, AmountProblem | 'required' | 'zero' | undefined>;
const ProblemContext = createContext<Problems>({});

/** Reads a form's fields by name, and notes what is wrong with each. */
function fieldsOf(form: HTMLFormElement, problems: Problems) {
  const data = new FormData(form);
  const text = (name: string) => String(data.get(name) ?? '').trim();
  const amount = (name: string) => {
    const parsed = parseAmount(text(name));
    if ('value' in parsed) return parsed.value;
    problems[name] = parsed.problem;
  };
  const required = (name: string) => {
    if (!text(name)) problems[name] = 'required';
    return name;
  };
  return {
    text,
    amount,
    requiredText: (name: string) => text(required(name)),
    requiredAmount: (name: string) => amount(required(name)) ?? 0,
    positive(name: string) {
      if (amount(name) === 0) problems[name] = 'zero';
      return amount(name);
    },
    currency: () => text('currency') as Currency,
  };
}

interface Props {
  name: string;
  /** What the form would change. It is saved unless a field has a problem. */
  read(fields: ReturnType<typeof fieldsOf>): PreferencesEdit;
  children: ComponentChildren;
}

export function PreferencesForm({ name, read, children }: Props) {
  const { hub } = useApp();
  const text = useText(usageSettingsText);
  const [problems, setProblems] = useState<Problems>({});
  const [outcome, setOutcome] = useState<{ error?: string }>();
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const found: Problems = {};
    const edit = read(fieldsOf(form, found));
    setProblems(found);
    const [first] = Object.keys(found);
    if (first) return form.querySelector<HTMLElement>(`[name="${first}"]`)?.focus();
    setOutcome(
      await hub.call('usage.edit', edit).then(
        () => ({}),
        (error) => ({ error: messageOf(error) }),
      ),
    );
  };
  return (
    <form class="stack" name={name} onSubmit={submit} onInput={() => setOutcome(undefined)}>
      <div class="usage-fields">
        <ProblemContext.Provider value={problems}>{children}</ProblemContext.Provider>
      </div>
      <div class="row">
        <button type="submit" class="button primary">
          {text.save}
        </button>
        <span role="status" class={outcome?.error ? 'error wrap' : 'muted'}>
          {outcome && (outcome.error ?? text.saved)}
        </span>
      </div>
    </form>
  );
}

interface FieldProps {
  name: string;
  label: string;
  value?: string | number;
  placeholder?: string;
  /** Makes it a field for a name, not an amount. */
  suggestions?: string[];
}

export function Field({ name, label, value = '', placeholder, suggestions }: FieldProps) {
  const text = useText(usageSettingsText);
  const problem = useContext(ProblemContext)[name];
  const listId = useId();
  return (
    <label>
      <span class="small muted">{label}</span>
      <input
        name={name}
        defaultValue={String(value)}
        placeholder={placeholder}
        maxLength={200}
        autocomplete="off"
        spellcheck={false}
        aria-invalid={!!problem}
        {...(suggestions ? { list: listId } : { inputMode: 'decimal' })}
      />
      {suggestions && (
        <datalist id={listId}>
          {[...new Set(suggestions)].map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
      {problem && (
        <span class="small error" role="alert">
          {text.problems[problem]}
        </span>
      )}
    </label>
  );
}

export function Choice({
  name,
  label,
  value,
  options,
}: {
  name: string;
  label: string;
  value: string;
  options: [value: string, label: string][];
}) {
  const [chosen, choose] = useState<string>();
  return (
    <label>
      <span class="small muted">{label}</span>
      <select
        name={name}
        value={chosen ?? value}
        onChange={({ currentTarget }) => choose(currentTarget.value)}
      >
        {options.map(([option, shown]) => (
          <option key={option} value={option}>
            {shown}
          </option>
        ))}
      </select>
    </label>
  );
}

export function CurrencyChoice({ value }: { value: Currency }) {
  const label = useText(usageSettingsText).currency;
  return (
    <Choice name="currency" label={label} value={value} options={CURRENCIES.map((code) => [code, code])} />
  );
}
