import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CACHE } from '../scripts/lib/paths.ts';

interface Program {
  commands: string[];
  debian: string[];
  conda?: string;
  /** The environment variable that names the executable. */
  setting?: string;
  /** Usual places on macOS and Windows, below one of `APP_ROOTS`. */
  apps?: string[];
}

const PROGRAMS = {
  chrome: {
    commands: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'],
    debian: ['chromium', 'fonts-noto-cjk'],
    setting: 'CHROME_BIN',
    apps: [
      'Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      'Applications/Chromium.app/Contents/MacOS/Chromium',
      'Google/Chrome/Application/chrome.exe',
    ],
  },
  firefox: {
    commands: ['firefox', 'firefox-esr'],
    debian: ['firefox-esr', 'fonts-noto-cjk'],
    conda: 'firefox',
    setting: 'FIREFOX_BIN',
    apps: ['Applications/Firefox.app/Contents/MacOS/firefox', 'Mozilla Firefox/firefox.exe'],
  },
  webkit: { commands: ['WebKitWebDriver'], debian: ['webkit2gtk-driver', 'fonts-noto-cjk'] },
  xvfb: { commands: ['xvfb-run'], debian: ['xvfb'] },
  xauth: { commands: ['xauth'], debian: ['xauth'] },
  nginx: { commands: ['nginx'], debian: ['nginx-light'], conda: 'nginx' },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof PROGRAMS;
export const PROGRAM_NAMES = Object.keys(PROGRAMS) as ProgramName[];

const { env } = process;
const APP_ROOTS = ['/', env.HOME, env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA];

const condaPrefix = (name: string) => join(CACHE, name);
const succeeds = (command: string, ...args: string[]) =>
  spawnSync(command, args, { stdio: ['ignore', 'ignore', 'inherit'] }).status === 0;

function find({ commands, apps = [], conda }: Program): string | undefined {
  const folders = [
    ...(env.PATH ?? '').split(delimiter),
    '/usr/sbin',
    conda && join(condaPrefix(conda), 'bin'),
  ];
  const below = (roots: (string | undefined)[], paths: string[]) =>
    paths.flatMap((path) => roots.flatMap((root) => (root ? join(root, path) : [])));
  return [...below(folders, commands), ...below(APP_ROOTS, apps)].find(existsSync);
}

function installFromDebian({ debian }: Program): boolean {
  if (!existsSync('/etc/debian_version')) return false;
  const apt = (...args: string[]) => {
    const command = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args];
    return process.getuid?.() === 0 ? succeeds('env', ...command) : succeeds('sudo', '-n', 'env', ...command);
  };
  // One unreachable source fails the update, though the packages may come from another.
  apt('update');
  return apt('install', '-y', '--no-install-recommends', ...debian);
}

function installFromConda({ conda }: Program): boolean {
  if (!conda) return false;
  const create = [
    'create',
    '-qy',
    '-p',
    condaPrefix(conda),
    '--override-channels',
    '-c',
    'conda-forge',
    conda,
  ];
  return ['micromamba', 'mamba', 'conda'].some((tool) => succeeds(tool, ...create));
}

/** The path of a program: the machine's own, or else one installed from Debian or conda-forge. */
export function findOrInstall(name: ProgramName): string {
  const program: Program = PROGRAMS[name];
  const chosen = program.setting && env[program.setting];
  if (chosen && !existsSync(chosen))
    throw new Error(`${program.setting} is ${chosen}, which does not exist.`);
  const present = chosen || find(program);
  if (present) return present;

  console.log(`Installing ${program.commands[0]}…`);
  const installed = (installFromDebian(program) || installFromConda(program)) && find(program);
  if (installed) return installed;
  throw new Error(
    `Cannot find or install ${program.commands[0]}. Install it (on Debian: sudo apt-get install ` +
      `${program.debian.join(' ')})${program.setting ? `, or set ${program.setting} to its path` : ''}.`,
  );
}
