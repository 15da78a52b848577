import type { Client } from '../dsh/client.ts';
import type { ModuleFactories } from '../dsh/loader.ts';
import type { PluginFeed } from '../dsh/plugin-feed.ts';
import type { Link } from '../link/link.ts';
import type { Notice } from '../messages/page-status.ts';
import type { Scope } from '../util/scope.ts';

/** What is known of the dsh page so far. It fills in as dsh starts. */
export interface DshPage {
  link: Link;
  client: Client | undefined;
  modules: ModuleFactories;
  pluginFeed?: PluginFeed;
}

export type Detection<Target> = { target: Target } | { state: 'not-needed' | 'no-match'; reason?: string };

/** Everything that a repair does goes through its run, which undoes it and contains its errors. */
export interface RepairRun extends Scope {
  steppedIn(): void;
  /** Tells the user something, in place of this repair's last notice. With `retry` it has a Try again button. */
  notify(notice: Omit<Notice, 'repair' | 'canRetry'>, retry?: () => unknown): void;
  clearNotice(): void;
}

export interface Repair<Target = unknown> {
  /** The name of its file. */
  id: string;
  /** Looks, and changes nothing. It is asked again as dsh starts, until it finds its target. */
  detect(page: DshPage): Detection<Target>;
  apply(target: Target, run: RepairRun): void;
}

export const defineRepair = <Target>(repair: Repair<Target>): Repair => repair as Repair;

export const NOT_NEEDED = { state: 'not-needed' } as const;
export const noMatch = (reason: string) => ({ state: 'no-match', reason }) as const;

export const NO_CLIENT = noMatch('No known session client was found.');
export const NO_WIRE = noMatch('No known kind of connection was found.');

/** A repair that watches dsh is prompted by events. With nothing amiss it looks only this often, in case none came. */
export const AT_EASE_MS = 5000;

/** For a repair that finds out in mid-run that dsh is not as it expects. */
export class NoMatchError extends Error {}
