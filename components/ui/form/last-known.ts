import { useRef } from 'preact/hooks';

/** A form stays on screen, with what was typed into it, while its source cannot be reached. */
export function useLastKnown<Value>(value: Value | undefined): Value | undefined {
  const last = useRef(value);
  last.current = value ?? last.current;
  return last.current;
}
