import { execFileSync } from 'node:child_process';

/**
 * Lists the running processes whose command line contains `text`. A zombie has no command line, and so is not listed.
 */
export function processesWith(text: string): { pid: number; command: string }[] {
  return execFileSync('ps', ['-ww', '-A', '-o', 'pid=,args='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
    .split('\n')
    .filter((line) => line.includes(text))
    .map((line) => ({ pid: Number.parseInt(line), command: line }));
}
