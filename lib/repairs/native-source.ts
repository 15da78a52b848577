import { defineText } from '../i18n/text.ts';
import { entryOf } from '../util/maps.ts';
import { defineRepair, NOT_NEEDED } from './repair.ts';

export const text = defineText({
  en: {
    name: 'History in Safari and Firefox',
    fixes: 'A session opened during a reply stays on “Loading history…”.',
  },
  zh: { name: 'Safari 与 Firefox 历史载入', fixes: '回复进行中打开会话，一直停在“载入历史…”。' },
});

const V8_OBJECT = 'function Object() { [native code] }';
const NATIVE = /^(function[^(){}]*\(\)) \{\s+\[native code\]\s+\}$/;
/** The modules that check the host's data. Reading the source of all the others would delay the page. */
const PROTOCOL_MODULE = /dsh-api-(gateway|session-controller)$/;

const resultsByFactory = new Map<unknown, boolean>();
const comparesWithV8 = (factory: unknown) =>
  entryOf(resultsByFactory, factory, () => String(factory).includes('() { [native code] }'));

/**
 * D1. From 0.1.3 to 0.1.7 dsh knows a plain object by comparing the source text of its constructor with what V8 prints, and other
 * engines break that text over three lines. All native functions get V8's form, not only Object and Array:
 * lodash's `isNative` tests one native function's text against a pattern made from another's.
 */
export const nativeSource = defineRepair({
  id: 'native-source',

  detect({ modules }) {
    if (Function.prototype.toString.call(Object) === V8_OBJECT) return NOT_NEEDED;
    const isAffected = [...modules].some(
      ([id, factory]) => PROTOCOL_MODULE.test(id) && comparesWithV8(factory),
    );
    return isAffected ? { target: Function.prototype } : NOT_NEEDED;
  },

  apply(prototype, run) {
    // One history makes thousands of checks, which are one intervention to the user.
    let countedAt = 0;
    run.wrap(prototype, 'toString', (proceed, _args, self) => {
      if (self === Object && Date.now() - countedAt > 1000) {
        countedAt = Date.now();
        run.steppedIn();
      }
      return proceed().replace(NATIVE, '$1 { [native code] }');
    });
  },
});
