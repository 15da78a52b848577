import type { TestBrowser } from '../../testbed/browsers/index.ts';

export interface Arm {
  browser: TestBrowser;
  extension: boolean;
}

export interface Measure {
  label: string;
  /** For each start of the browsers. Even, so that each arm goes first as often. */
  rounds: number;
  forCpuTime?: boolean;
  start(): Promise<{
    /** A first visit, which is not timed. */
    visit(arm: Arm): Promise<unknown>;
    /** Milliseconds for each arm. */
    round(arms: Arm[]): Promise<number[]>;
    close(): Promise<unknown>;
  }>;
}

/** The extension's work on a new tab is over by then. */
export const SETTLE_MS = 2500;
