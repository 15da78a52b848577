import { LARGE_GAPS, type LargeGap, lacks } from './gaps.ts';

/** core-js patches globals as it loads. `require` puts that off until a page is dsh and has the gap. */
const FILLS: Record<LargeGap, () => void> = {
  'Promise.withResolvers': () => require('core-js/modules/es.promise.with-resolvers'),
  'Promise.try': () => require('core-js/modules/es.promise.try'),
  Iterator: () => require('core-js/es/iterator'),
  'Symbol.dispose'() {
    require('core-js/modules/es.symbol.dispose');
    require('core-js/modules/es.symbol.async-dispose');
  },
  'URL.parse': () => require('core-js/modules/web.url.parse'),
  'URL.canParse': () => require('core-js/modules/web.url.can-parse'),
  'RegExp.escape': () => require('core-js/modules/es.regexp.escape'),
  'Math.sumPrecise': () => require('core-js/modules/es.math.sum-precise'),
  'Map.prototype.getOrInsertComputed'() {
    require('core-js/modules/es.map.get-or-insert');
    require('core-js/modules/es.map.get-or-insert-computed');
    require('core-js/modules/es.weak-map.get-or-insert');
    require('core-js/modules/es.weak-map.get-or-insert-computed');
  },
  'Uint8Array.fromBase64'() {
    require('core-js/modules/es.uint8-array.from-base64');
    require('core-js/modules/es.uint8-array.to-base64');
    require('core-js/modules/es.uint8-array.from-hex');
    require('core-js/modules/es.uint8-array.to-hex');
  },
};

export function fillLargeGaps(): void {
  for (const gap of LARGE_GAPS.filter(lacks)) FILLS[gap]();
}
