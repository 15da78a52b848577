import { Button } from '../ui/Button.tsx';

interface Props<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Segments<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <fieldset class="usage-segments" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <Button
          key={option}
          class="quiet"
          data-option={option}
          aria-pressed={option === value}
          onPress={() => onChange(option)}
        >
          {options[option]}
        </Button>
      ))}
    </fieldset>
  );
}
