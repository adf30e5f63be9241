import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Terminal } from '../support/terminal.js';

/** A git repository with the checkout's files as they are now, committed or not. Returns its folder. */
export async function repositoryCopy(terminal: Terminal): Promise<string> {
  const folder = join(terminal.home, 'repository');
  const files = execFileSync('git', ['ls-files', '-z', '-co', '--exclude-standard'], { encoding: 'utf8' }).split('\0');
  for (const file of files.filter(existsSync)) cpSync(file, join(folder, file));
  const commit = 'git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm copy';
  await terminal.run(`git init -q && git add -A && ${commit}`, { cwd: folder });
  return folder;
}
