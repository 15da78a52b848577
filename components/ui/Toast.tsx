import type { ComponentChildren } from 'preact';
import { CloseButton } from './CloseButton.tsx';

interface Props {
  kind: string;
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

export function Toast({ kind, title, onClose, children }: Props) {
  return (
    <section class="toast card stack" data-notice={kind}>
      <div class="row">
        <h2 class="grow">{title}</h2>
        <CloseButton onPress={onClose} />
      </div>
      {children}
    </section>
  );
}
