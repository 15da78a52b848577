/** Every key that begins with these parts. */
export const startingWith = (...parts: string[]) => IDBKeyRange.bound(parts, [...parts, []]);
