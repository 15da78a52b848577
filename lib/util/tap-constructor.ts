type Tappable = 'WebSocket' | 'EventSource';

/**
 * Reports each object that the page makes of a class, or that `replace` gives it instead. Returns the class whose
 * objects are not reported.
 */
export function tapConstructor<Name extends Tappable>(
  name: Name,
  report: (made: InstanceType<(typeof globalThis)[Name]>) => void,
  replace?: (url: string) => InstanceType<(typeof globalThis)[Name]> | undefined,
): (typeof globalThis)[Name] {
  const Untapped = globalThis[name];
  const tapped = new Proxy(Untapped, {
    construct(target, args, newTarget) {
      const made = replace?.(args[0]) ?? Reflect.construct(target, args, newTarget);
      report(made);
      return made;
    },
  });
  Reflect.set(globalThis, name, tapped);
  return Untapped;
}
