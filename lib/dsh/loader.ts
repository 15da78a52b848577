import type { Scope } from '../util/scope.ts';

export const LOADER_GLOBAL = '__ModuleLoader__';

/** The packages that provide the `sessions` service: on the current wire, and on the legacy one. */
const SESSION_PACKAGES = ['@deepseek-ai/dsh-api-session-controller', '@deepseek-ai/dsh-client-runtime'];

/** From 0.2.3 the root context is under this key, and reading `root` throws. */
const CORDIS_ROOT = Symbol.for('cordis.root');

export interface Context {
  root: Context;
  [CORDIS_ROOT]?: Context;
  get(service: string): unknown;
}

interface Registration {
  id: string;
  /** Set on a part of a package that loads later. */
  chunk?: unknown;
  factory(require: unknown): { apply?: unknown } | undefined;
}

export interface ModuleLoader {
  /** `queue` until the app starts. */
  mode: string;
  pendingQueue: Registration[];
  load(registration: Registration): unknown;
}

export function isModuleLoader(value: unknown): value is ModuleLoader {
  const loader = Object(value);
  return (
    (loader.mode === 'queue' || loader.mode === 'live') &&
    Array.isArray(loader.pendingQueue) &&
    typeof loader.load === 'function' &&
    typeof loader.create === 'function'
  );
}

/** The factory of each of dsh's page modules, by package name. Its source text is the module's code. */
export type ModuleFactories = Map<string, unknown>;

/**
 * Hands over dsh's root Cordis context, which no global exposes, each time its session plugin starts. Returns the
 * modules, which fill in as they register.
 */
export function captureContext(
  loader: ModuleLoader,
  scope: Scope,
  onContext: (root: Context) => void,
): ModuleFactories {
  const factories: ModuleFactories = new Map();
  const seen = new WeakSet<Registration>();
  const capture = scope.guard((context: Context) => onContext(context[CORDIS_ROOT] ?? context.root));

  const watch = scope.guard((registration: Registration) => {
    if (seen.has(registration)) return;
    seen.add(registration);
    if (!registration.chunk) factories.set(registration.id, registration.factory);
    if (!SESSION_PACKAGES.includes(registration.id)) return;
    scope.wrap(registration, 'factory', (proceed) => {
      const plugin = proceed();
      if (typeof plugin?.apply !== 'function') return plugin;
      // Cordis calls a plain function with `new`, and any other kind without.
      plugin.apply = new Proxy(plugin.apply, {
        construct(apply, args, newTarget) {
          capture(args[0]);
          return Reflect.construct(apply, args, newTarget);
        },
        apply(apply, self, args) {
          capture(args[0]);
          return Reflect.apply(apply, self, args);
        },
      });
      return plugin;
    });
  });

  // dsh assigns a new `load` when the app starts, so each one that it assigns gets watched.
  const watching = (load: ModuleLoader['load']) =>
    new Proxy(load, {
      apply(target, self, args) {
        watch(args[0]);
        return Reflect.apply(target, self, args);
      },
    });
  let load = watching(loader.load);
  Object.defineProperty(loader, 'load', {
    configurable: true,
    enumerable: true,
    get: () => load,
    set(next: ModuleLoader['load']) {
      load = typeof next === 'function' ? watching(next) : next;
    },
  });
  for (const registration of loader.pendingQueue) watch(registration);
  return factories;
}

/** The build puts the version into the sidebar's code. No global has it, nor any call on the current protocol. */
export const readDshVersion = (factories: ModuleFactories): string | undefined =>
  /["`](\d+\.\d+\.\d+(?:-[a-z]+\.\d+)?)[-"`]/.exec(
    String(factories.get('@deepseek-ai/dsh-client-ui-sidebar')),
  )?.[1];
