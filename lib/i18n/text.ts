export type Language = 'en' | 'zh';

/** The same thing in each language. */
export type Localized<Value> = Record<Language, Value>;

/** A feature's wording. The compiler holds the Chinese to the shape of the English. */
/* @__NO_SIDE_EFFECTS__ */
export function defineText<Text>(text: { en: Text; zh: NoInfer<Text> }): Localized<Text> {
  return text;
}

/** An English noun with its count. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

export function languageOf(tag: string): Language {
  return /^zh\b/i.test(tag) ? 'zh' : 'en';
}

/** The tag to give `Intl` and the `lang` attribute. */
export const LANGUAGE_TAGS: Localized<string> = { en: 'en', zh: 'zh-CN' };
