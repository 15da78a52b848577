import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { listen, loopback } from '../net.ts';
import { findProtocol, REPLY_FORMATS } from './formats.ts';
import { play } from './play.ts';
import { type ChatRequest, readChatRequest, titleFor } from './request.ts';
import type { ProviderCall, Reply, ReportedUsage, ScriptedProvider } from './script.ts';

export const DEFAULT_TEXT = 'This is a scripted reply. No model was called.';
const SUMMARY = 'Summary of the conversation so far.';

/** Differs from call to call, so that a call counted twice or not at all shows in a total. */
const usageOfCall = (index: number): ReportedUsage => ({
  prompt: 1200 + 37 * index,
  completion: 40 + ((index * 13) % 61),
  cached: 256 * (index % 4),
});

/** Turns a tool call into a program that makes it. Malformed arguments, which are a string, stay malformed. */
function wrapInProgram(reply: Reply): Reply {
  if (reply.kind !== 'tool') return reply;
  const code = `inspect(await tools.${reply.name}(${JSON.stringify(reply.args)}))`;
  const args = typeof reply.args === 'string' ? reply.args : { code, description: `Call ${reply.name}` };
  return { ...reply, name: 'run_code', args };
}

/** A model provider on loopback that follows scripts and records every call. */
export async function startProvider(): Promise<ScriptedProvider> {
  const calls: ProviderCall[] = [];
  const scripts = new Map<string, Reply[]>();

  function nextReply(request: ChatRequest): Reply {
    if (request.purpose === 'title') return { kind: 'text', text: titleFor(request) };
    if (request.purpose === 'compaction') return { kind: 'text', text: SUMMARY };
    const replies = request.userTexts.map((text) => scripts.get(text)).findLast(Boolean) ?? [];
    return (replies.length > 1 ? replies.shift() : replies[0]) ?? { kind: 'text', text: DEFAULT_TEXT };
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse) {
    const protocol = findProtocol(incoming.url ?? '');
    if (!protocol) return void response.writeHead(404).end();
    const request = await readChatRequest(incoming);
    const { userTexts: _, offersCodeOnly, ...facts } = request;
    const reply = offersCodeOnly ? wrapInProgram(nextReply(request)) : nextReply(request);
    const call: ProviderCall = { time: Date.now(), ...facts, protocol, reply: reply.kind };
    const index = calls.push(call) - 1;
    await play(reply, response, {
      id: `req-${index + 1}`,
      format: REPLY_FORMATS[protocol],
      defaultUsage: usageOfCall(index),
      onUsage: (usage) => {
        call.usage = usage;
      },
    });
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error: Error) => {
      response.statusCode = 400;
      response.end(JSON.stringify({ error: { message: error.message } }));
    });
  });

  return {
    url: loopback(await listen(server)),
    calls,
    script(prompt, ...replies) {
      scripts.set(prompt, replies);
      return prompt;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
