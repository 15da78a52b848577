import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { COMPANION_FOLDER } from '../../scripts/lib/paths.ts';
import type { Endpoint } from '../stand-in/host/endpoints.ts';
import { pinnedFile } from '../stand-in/pinned.ts';

const REMOTE_METHODS = '@deepseek-ai/dsh-typert-protocol/remote-methods';

/** The built companion as a plugin of dsh's real Cordis, beside these services. */
export async function loadCompanion(services: Record<string, object> = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'companion-'));
  await cp(COMPANION_FOLDER, folder, { recursive: true });
  const { Context } = await import(pathToFileURL(pinnedFile('cordis/lib/index.js')).href);
  const ctx = new Context();
  ctx.provide('dshHomePath', (...segments: string[]) => join(folder, ...segments));
  for (const [name, service] of Object.entries(services)) ctx.provide(name, service);
  const fiber = await ctx.plugin(await import(pathToFileURL(join(folder, 'index.js')).href));

  /** What the current gateway would serve: it finds services by their marks, and arguments by their names. */
  const endpoints = new Map<string, Endpoint>();
  for (const key of Object.keys(ctx.reflect.props)) {
    const service = ctx.get(key);
    const binding = service?.typertRemote;
    if (binding?.service !== service || binding?.serviceKey !== key) continue;
    const marks = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(service), REMOTE_METHODS)?.value;
    for (const { method, mode } of marks.methods) {
      const names = /\(([\w, ]*)\)/.exec(String(service[method]))?.[1]?.match(/\w+/g) ?? [];
      const invoke = (args: Record<string, unknown>, signal?: AbortSignal) =>
        service[method](...names.map((name) => (name === 'signal' ? signal : args[name])));
      const params = names.filter((name) => name !== 'signal');
      const endpoint = mode === 'stream' ? { params, open: invoke } : { params, call: invoke };
      endpoints.set(`${binding.namespace}/${method}`, endpoint);
    }
  }

  async function unload() {
    await fiber.dispose();
    await rm(folder, { recursive: true, force: true });
  }
  return { ctx, folder, endpoints, unload };
}
