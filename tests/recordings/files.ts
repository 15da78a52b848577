import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { SCRIPTED_TEXTS } from './scenario.ts';

const PLACEHOLDER = '…';
/** Names, codes and ids. It matches no sentence, absolute path or URL. */
const IDENTIFIER = /^(?!\/|.*:\/\/)[\w$@.:/#-]{0,120}$/;
/** Tool declarations and settings schemas, which are dsh's text and which Lifeline does not read. */
const DROPPED_KEYS = ['tools', 'schema'];
const KEPT_NAMESPACES = /^(llm-deepseek|llm-pi-ai|agent-default-model)$/;

/** Of the settings and providers that a host lists, those that the scenario reads. */
function isKept(item) {
  if (item?.settingsPath) return /^(deepseek|openai$)/.test(item.provider);
  return !item?.ns || KEPT_NAMESPACES.test(item.ns);
}

function scrubText(text) {
  if (IDENTIFIER.test(text)) return text;
  // The adapter reads a log's length from this part of a refusal.
  const cursor = /past cursor -?\d+/.exec(text)?.[0];
  return cursor ?? SCRIPTED_TEXTS.find((scripted) => text.includes(scripted)) ?? PLACEHOLDER;
}

/** Leaves structure, numbers, identifiers and the scenario's own text. */
export function scrub(value) {
  if (typeof value === 'string') return scrubText(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.filter(isKept).map(scrub);
  const entries = Object.entries(value).filter(([key]) => !DROPPED_KEYS.includes(key));
  return Object.fromEntries(entries.map(([key, item]) => [scrubText(key), scrub(item)]));
}

/** Writes one call, stream or frame to a line. */
export function saveRecording(version, recording) {
  const formatField = (value) =>
    Array.isArray(value)
      ? `[\n${value.map((item) => JSON.stringify(item)).join(',\n')}\n]`
      : JSON.stringify(value);
  const fields = Object.entries(scrub(recording)).map(([key, value]) => `"${key}": ${formatField(value)}`);
  writeFileSync(join(import.meta.dirname, `${version}.json`), `{\n${fields.join(',\n')}\n}\n`);
}

/** Each recording, by the version of dsh. */
export const loadRecordings = () =>
  Object.fromEntries(
    globSync(join(import.meta.dirname, '*.json'))
      .sort()
      .map((path) => [basename(path, '.json'), JSON.parse(readFileSync(path, 'utf8'))]),
  );
