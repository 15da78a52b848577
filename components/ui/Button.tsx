import type { ComponentProps } from 'preact';
import { useIsFromUser } from '../app.ts';

interface Props extends Omit<ComponentProps<'button'>, 'onClick' | 'class'> {
  class?: string;
  onPress(): unknown;
}

/** Every action goes through this: in a dsh page it obeys the user, and not the page's scripts. */
export function Button({ class: variant = '', onPress, ...props }: Props) {
  const isFromUser = useIsFromUser();
  return (
    <button
      type="button"
      class={`button ${variant}`}
      onClick={(event) => isFromUser(event) && onPress()}
      {...props}
    />
  );
}
