import { GAPS } from '../../lib/engine/gaps.ts';

/** `Symbol.dispose` cannot be deleted, so a `Symbol` without it takes the real one's place. */
const REMOVALS = {
  'crypto.randomUUID': 'delete Crypto.prototype.randomUUID',
  'navigator.clipboard': 'delete Navigator.prototype.clipboard',
  Iterator: `for (const name of Object.getOwnPropertyNames(Iterator.prototype)) delete Iterator.prototype[name];
    delete globalThis.Iterator`,
  'Symbol.dispose': `{
    const Real = Symbol, { dispose, asyncDispose, ...kept } = Object.getOwnPropertyDescriptors(Real);
    globalThis.Symbol = Object.defineProperties(function (name) { return Real(name); }, kept);
  }`,
};
export const createRemovalScript = (gaps) =>
  `${gaps.map((gap) => REMOVALS[gap] ?? `delete ${gap}`).join(';\n')};\n`;
export const listMissingApis = (tab) =>
  tab.evaluate(
    (gaps) => gaps.filter((gap) => !gap.split('.').reduce((owner, key) => owner?.[key], globalThis)),
    GAPS,
  );
