export interface Registration {
  id: string;
  factory(require: (id: string) => unknown): unknown;
}

export interface ModuleLoader {
  mode: 'queue' | 'live';
  pendingQueue: Registration[];
  load(registration: Registration): void;
  create(staticModules: Record<string, unknown>): ReturnType<typeof createModuleSystem>;
}

/** The bootstrap bundle: it turns the queueing loader of the index document into the live one. */
export function createModuleSystem(loader: ModuleLoader, staticModules: Record<string, unknown>) {
  const registrations = new Map<string, Registration>();
  const modules = new Map(Object.entries(staticModules));
  const queued = loader.pendingQueue.splice(0);
  loader.mode = 'live';
  loader.load = (registration) => {
    if (registrations.has(registration.id)) {
      throw new Error(`client-modules: duplicate factory registration for "${registration.id}"`);
    }
    registrations.set(registration.id, registration);
  };
  for (const registration of queued) loader.load(registration);

  function resolve(specifier: string): unknown {
    const id = specifier.replace(/\/client$/, '');
    if (modules.has(id)) return modules.get(id);
    const registration = registrations.get(id);
    if (!registration) throw new Error(`client-modules: no bundle registered "${id}"`);
    modules.set(id, registration.factory(resolve));
    return modules.get(id);
  }
  return { resolve };
}
