import type { ComponentChildren } from 'preact';
import { useId, useState } from 'preact/hooks';
import { fieldText } from '../../../lib/i18n/request-settings.ts';
import { parseWholeNumber, type Range } from '../../../lib/requests/whole-number.ts';
import { useText } from '../../app.ts';
import { type SaveState, useDraft, useSaver } from './draft.ts';

const TYPING_PAUSE_MS = 800;

/** A setting that saves by itself, apart from every other. */
interface FieldProps<Value> {
  name: string;
  label: string;
  hint?: string;
  /** What is stored now. */
  value: Value;
  save(value: Value): Promise<unknown>;
  /** Shown under the field. */
  children?: ComponentChildren;
}

/** Blank is `null`, and shows `placeholder`. */
export function NumberField({
  range,
  placeholder,
  ...field
}: FieldProps<number | null> & { range: Range; placeholder: number | string }) {
  const text = useText(fieldText);
  const id = useId();
  const saver = useSaver(field.save);
  const [isEditing, setEditing] = useState(false);
  const [draft, setDraft] = useDraft<string, number | null>(field.value, saver.state, isEditing);
  const parsed = draft && parseWholeNumber(draft.entry, range);
  const fault = parsed && 'fault' in parsed ? text[parsed.fault](range.min, range.max) : undefined;

  const type = (entry: string) => {
    const typed = parseWholeNumber(entry, range);
    setDraft({ entry, ...typed });
    if ('value' in typed) saver.saveAfter(TYPING_PAUSE_MS, typed.value);
    else saver.drop();
  };
  const leave = () => {
    setEditing(false);
    saver.flush();
  };
  return (
    <Field {...field} id={id} state={saver.state} fault={fault}>
      <input
        id={id}
        name={field.name}
        class="inbox-input field-number"
        inputMode="numeric"
        autocomplete="off"
        placeholder={String(placeholder)}
        value={draft?.entry ?? String(field.value ?? '')}
        aria-invalid={!!fault}
        aria-describedby={`${id}-hint ${id}-state`}
        onFocus={() => setEditing(true)}
        onBlur={leave}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={({ key }) => key === 'Enter' && saver.flush()}
      />
      {field.children}
    </Field>
  );
}

export function SwitchField(field: FieldProps<boolean>) {
  const id = useId();
  const saver = useSaver(field.save);
  const [draft, setDraft] = useDraft<boolean, boolean>(field.value, saver.state);
  const on = draft?.entry ?? field.value;
  const flip = () => {
    setDraft({ entry: !on, value: !on });
    saver.saveAfter(0, !on);
  };
  return (
    <Field {...field} id={id} state={saver.state}>
      <input
        id={id}
        name={field.name}
        type="checkbox"
        role="switch"
        class="switch"
        checked={on}
        aria-checked={on}
        aria-describedby={`${id}-hint ${id}-state`}
        onChange={flip}
      />
      {field.children}
    </Field>
  );
}

interface FrameProps extends Pick<FieldProps<never>, 'label' | 'hint' | 'children'> {
  id: string;
  state: SaveState;
  fault?: string;
}

function Field({ id, label, hint, state, fault, children }: FrameProps) {
  const text = useText(fieldText);
  const problem = fault ?? (state.kind === 'failed' ? text.failed(state.reason) : undefined);
  const progress = state.kind === 'saving' || state.kind === 'saved' ? text[state.kind] : '';
  return (
    <div class="setting-field">
      <label for={id}>{label}</label>
      <p id={`${id}-hint`} class="muted small">
        {hint}
      </p>
      <p id={`${id}-state`} class={`small wrap ${problem ? 'error' : 'muted'}`} role="status">
        {problem ?? progress}
      </p>
      {children}
    </div>
  );
}
