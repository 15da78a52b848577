import { expect, test } from 'vitest';
import { redact } from '../../lib/requests/redact.ts';

test.each([
  ['Incorrect key sk-proj-abc123XYZ provided', 'Incorrect key ••• provided'],
  ['密钥sk-abcdef123无效', '密钥•••无效'],
  ['sent Bearer abc.def.ghi upstream', 'sent Bearer ••• upstream'],
  ['Cookie: a=b; dsh-auth-x=v1.y.z\nnext', 'Cookie: •••\nnext'],
  ['{\\"api_key\\":\\"hunter2\\"}', '{\\"api_key\\":\\"•••\\"}'],
  ['GET /v1?key=hunter2&alt=sse', 'GET /v1?key=•••&alt=sse'],
  ['proxy http://ann:p@ss@proxy.test:8080', 'proxy http://•••@proxy.test:8080'],
  ['id 0123456789abcdef0123456789abcdef', 'id •••'],
  ['details in /home/ann/.dsh/diag.json now', 'details in ••• now'],
  ['see C:\\Users\\Ann Lee\\diag.json.', 'see •••'],
  ['(~/.dsh/log)', '(•••)'],
])('masks %j', (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test.each([
  'Rate limit reached. Try again in 20s.',
  'max_tokens: 131072 is too large',
  'POST https://api.example.test/data/v1/chat/completions failed',
  'basic validation failed',
  'context_length_exceeded_for_this_model_family',
])('leaves %j alone', (text) => {
  expect(redact(text)).toBe(text);
});
