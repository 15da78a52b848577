import { inSlices } from '../util/slices.ts';

/** Parsed in a few milliseconds. */
const SMALL_LENGTH = 500_000;
/** A reply's records are this deep: in a list, in `value`, in `result`, in the envelope. */
const RECORD_DEPTH = 4;

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text[end - 1 - escapes] === '\\') escapes++;
    if (escapes % 2 === 0) return end;
  }
  return text.length;
}

/** Where each object or array at the depth of a record begins and ends. */
function* recordSpans(text: string): Generator<[start: number, end: number]> {
  let depth = 0;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if ((char === '{' || char === '[') && depth++ === RECORD_DEPTH) start = at;
    else if ((char === '}' || char === ']') && --depth === RECORD_DEPTH) yield [start, at + 1];
  }
}

/**
 * `JSON.parse` for a host's reply, which can be tens of megabytes of history. Records are parsed one at a time,
 * so that dsh's page never stands still, and `[n]` holds the place of each meanwhile.
 */
export async function parseReply(text: string, smallLength = SMALL_LENGTH): Promise<unknown> {
  if (text.length <= smallLength) return JSON.parse(text);
  const records: unknown[] = [];
  let envelope = '';
  let taken = 0;
  await inSlices(recordSpans(text), ([start, end]) => {
    envelope += `${text.slice(taken, start)}[${records.length}]`;
    records.push(JSON.parse(text.slice(start, end)));
    taken = end;
  });
  const restore = (value: unknown, depth: number): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value))
      return depth === RECORD_DEPTH ? records[value[0]] : value.map((item) => restore(item, depth + 1));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, restore(item, depth + 1)]));
  };
  return restore(JSON.parse(envelope + text.slice(taken)), 0);
}

/** `response.text()` decodes a large body in one long task. */
export async function readText(response: Response): Promise<string> {
  const body = await response.blob();
  const decoder = new TextDecoder();
  let text = '';
  for (let start = 0; start < body.size; start += SMALL_LENGTH) {
    text += decoder.decode(await body.slice(start, start + SMALL_LENGTH).arrayBuffer(), { stream: true });
  }
  return text;
}

/** Only a page has to be spared long tasks. */
export async function jsonOf(response: Response): Promise<unknown> {
  return 'document' in globalThis ? parseReply(await readText(response)) : response.json();
}
