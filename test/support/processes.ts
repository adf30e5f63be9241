import { execFileSync } from 'node:child_process';

/** The running processes whose command line has `text`. One that has ended but is not yet reaped has no command line. */
export function processesWith(text: string): { pid: number; command: string }[] {
  return execFileSync('ps', ['-ww', '-A', '-o', 'pid=,args='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
    .split('\n')
    .filter((line) => line.includes(text))
    .map((line) => ({ pid: Number.parseInt(line), command: line }));
}
