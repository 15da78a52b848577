import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CAUSES } from '../../lib/doctor/findings.ts';
import { snippetsFor } from '../../lib/dsh/snippets.ts';
import { GAPS } from '../../lib/engine/gaps.ts';
import { findingText } from '../../lib/i18n/causes.ts';
import { noticeText } from '../../lib/i18n/notices.ts';

const stringsIn = (value) => (typeof value === 'string' ? [value] : Object.values(value).flatMap(stringsIn));
function absentFrom(page, texts) {
  const markdown = readFileSync(`docs/${page}.md`, 'utf8');
  return texts.filter((text) => !markdown.includes(text));
}

test.each(['en', 'zh'])(
  'troubleshooting.md has the exact %s text of every finding and notice',
  (language) => {
    const texts = [...Object.keys(CAUSES).flatMap(findingText[language]), ...stringsIn(noticeText[language])];
    expect(absentFrom('troubleshooting', texts)).toEqual([]);
  },
);

test('the docs have the lines that the doctor prints, and every API that is filled', () => {
  const lines = Object.values(snippetsFor('https://dsh.example.com/')).map(({ text }) => text);
  expect(absentFrom('troubleshooting', lines)).toEqual([]);
  expect(absentFrom('remote-hosts', GAPS)).toEqual([]);
});
