import type { Flow } from './rig/flow.js';
import type { Usage } from './rig/meter.js';

type Bound = { atMost: number } | { atLeast: number };

export interface Figure {
  name: string;
  value: number;
  unit?: string;
  target?: Bound;
  /** Missing its target is a broken promise, however slow the machine. */
  promise?: true;
}

export interface Result {
  figures: Figure[];
  /** For a backlog: the callbacks a second from when it could first be read, with the ramp that its figure leaves out. */
  rateWithRamp?: number;
  /** Over the measured span, in which `callbacks` were handled. */
  cost?: Usage & { callbacks: number };
}

export function meetsTarget({ value, target }: Figure): boolean {
  return !target || ('atMost' in target ? value <= target.atMost : value >= target.atLeast);
}

export function percentile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.ceil(share * values.length) - 1] ?? NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

export function never(name: string, count: number): Figure {
  return { name, value: count, target: { atMost: 0 }, promise: true };
}

/** For flows that were waited for to their end. */
export function lostOrRepeated(...flows: Flow[]): Figure {
  return never(
    'lost or repeated',
    flows.reduce((sum, { count, delivered, repeats }) => sum + count - delivered + repeats, 0),
  );
}

export function ratio(name: string, value: number, base: number, target?: Bound): Figure {
  return { name, value: value / base, unit: '×', target };
}

export function breaksPromise(figure: Figure): boolean {
  return figure.promise === true && !meetsTarget(figure);
}
