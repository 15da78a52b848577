import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact } from '../../lib/requests/redact.ts';
import { fuzz } from '../support/fuzz.ts';

const PIECES = [
  'token',
  'api_key',
  'Bearer ',
  'cookie',
  ':',
  '=',
  '"',
  '\\',
  '//',
  '@',
  '/home/',
  '~/',
  'C:\\',
  'sk-',
  ' ',
  '\n',
  '•••',
];
const noise = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ maxLength: 20 })))
  .map((parts) => parts.join(''));

test('redacted text needs no second pass', () => {
  return fuzz(fc.property(noise, (text) => void expect(redact(redact(text))).toBe(redact(text))));
});

test('a planted key is gone, whatever surrounds it', () => {
  const key = fc.stringMatching(/^(sk-|AIza|gsk_)[A-Za-z0-9]{20,48}$/);
  return fuzz(
    fc.property(noise, key, noise, (before, secret, after) => {
      expect(redact(`${before} ${secret}${after}`)).not.toContain(secret.slice(-16));
    }),
  );
});
