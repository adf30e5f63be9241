import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';

/** Linux reports CPU time to programs in hundredths of a second. */
const MS_PER_TICK = 10;
const SAMPLE_EVERY_MS = 100;

export const PARTS = ['service', 'kafka', 'mongodb', 'driver'] as const;
export type Part = (typeof PARTS)[number];
export type Pids = Record<Part, number[]>;

export interface Usage {
  seconds: number;
  cpuMs: Record<Part, number>;
  /** The service's peak resident memory. */
  peakMb: number;
  /** The share of the machine's CPU that went to other work, which makes a result unreliable. */
  otherShare: number;
}

export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

function cpuMsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

export function residentMb(pids: number[]): number {
  return sum(pids.map((pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024));
}

function machineBusyMs(): number {
  return sum(cpus().map(({ times }) => times.user + times.nice + times.sys));
}

/** Measures what each process uses while `work` runs. */
export async function meter(pids: Pids, work: () => Promise<unknown>): Promise<Usage> {
  const cpuMs = (part: Part): number => sum(pids[part].map(cpuMsOf));
  const [startedAt, busyBefore, before] = [performance.now(), machineBusyMs(), PARTS.map(cpuMs)];
  let peakMb = residentMb(pids.service);
  const sampler = setInterval(() => {
    try {
      peakMb = Math.max(peakMb, residentMb(pids.service));
    } catch {
      // The service has died. Reading its CPU time below will report that.
    }
  }, SAMPLE_EVERY_MS);
  await work().finally(() => clearInterval(sampler));

  const elapsedMs = performance.now() - startedAt;
  const used = PARTS.map((part, index) => cpuMs(part) - before[index]!);
  return {
    seconds: elapsedMs / 1000,
    cpuMs: Object.fromEntries(PARTS.map((part, index) => [part, used[index]])) as Usage['cpuMs'],
    peakMb,
    otherShare: Math.max(0, machineBusyMs() - busyBefore - sum(used)) / (elapsedMs * cpus().length),
  };
}
