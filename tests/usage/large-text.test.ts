import { expect, test } from 'vitest';
import { readText } from '../../lib/dsh/large-json.ts';

test('a large body is decoded whole, also where a character spans two pieces', async () => {
  const text = `a${'载入🙂'.repeat(200_000)}`;
  expect((await readText(new Response(text))) === text).toBe(true);
});
