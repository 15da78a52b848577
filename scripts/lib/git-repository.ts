import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';

export interface Commit {
  branch: string;
  message: string;
  date: Date;
  files: Record<string, Buffer>;
}

const data = (bytes: Buffer) => [`data ${bytes.length}\n`, bytes];

/** A bare repository of one commit. It is imported, so no name, hook, filter or signing key of the user's shapes it. */
export function writeRepository(path: string, { branch, message, date, files }: Commit): void {
  const stream = [
    `commit refs/heads/${branch}\ncommitter Lifeline for DSH <> ${date.getTime() / 1000} +0000\n`,
    ...data(Buffer.from(message)),
    ...Object.entries(files).flatMap(([name, bytes]) => [`M 644 inline ${name}\n`, ...data(bytes)]),
  ];
  rmSync(path, { recursive: true, force: true });
  execFileSync('git', ['init', '--quiet', '--bare', '--template=', `--initial-branch=${branch}`, path]);
  execFileSync('git', ['--git-dir', path, 'fast-import', '--quiet'], {
    input: Buffer.concat(stream.map((part) => Buffer.from(part))),
  });
}
