const sheets = import.meta.glob<string>('./**/*.css', { query: '?inline', import: 'default', eager: true });
const { './base.css': base, ...rest } = sheets;
const css = [base, ...Object.values(rest)].join('\n');

/** Gives a document or a shadow root the styles of all views. */
export function adoptStyles(root: Document | ShadowRoot): void {
  try {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    root.adoptedStyleSheets = [sheet];
  } catch {
    // Before version 153, Firefox refuses that assignment in a content script.
    root.append(Object.assign(document.createElement('style'), { textContent: css }));
  }
}
