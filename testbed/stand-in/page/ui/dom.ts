import type { Observable } from '../../client/observable.ts';

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...(children as Node[]));
  return element;
}

export const button = (label: string, onclick: () => unknown) =>
  Object.assign(h('button', {}, label), { onclick });

export const slot = (name: string) => h('div', { 'data-slot': name, style: 'display: contents' });

/** Draws now, and again on each change, until the returned function is called. */
export function watch<Value>(source: Observable<Value>, draw: (value: Value) => void) {
  draw(source.getSnapshot());
  return source.subscribe(() => draw(source.getSnapshot()));
}
