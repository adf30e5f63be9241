import { printTable } from '../../src/cli/output/table.js';
import { print } from '../../src/cli/output/terminal.js';
import { printMachine, targetOf, valueOf } from '../report.js';
import { type Figure, median, ratio } from '../result.js';
import type { Part } from '../rig/meter.js';
import type { Compared, Run } from './compare.js';

type Reading = (run: Run) => Pick<Figure, 'value' | 'unit'> | undefined;

const figure =
  (scenario: Compared, index = 0): Reading =>
  (run) =>
    run[scenario]?.figures[index];

const cpuInDrain =
  (...parts: Part[]): Reading =>
  ({ drain }) => {
    const cost = drain?.cost;
    return (
      cost && { value: (1000 * parts.reduce((sum, part) => sum + cost.cpuMs[part], 0)) / cost.callbacks, unit: 'µs' }
    );
  };

const ROWS = {
  drain: figure('drain'),
  realistic: figure('realistic'),
  'latency, p99': figure('latency'),
  'latency, p50': figure('latency', 1),
  'one insert alone, p50': figure('latency', 2),
  'retry, lateness at p99': figure('retry'),
  'neighbour, p99': figure('neighbour'),
  'peak memory': (run) => ({ value: Math.max(...Object.values(run).map(({ cost }) => cost!.peakMb)), unit: 'MB' }),
  "drain, the sender's CPU for each": cpuInDrain('service'),
  "drain, MongoDB's CPU for each": cpuInDrain('mongodb'),
  "drain, Kafka's and the driver's CPU for each": cpuInDrain('kafka', 'driver'),
} satisfies Record<string, Reading>;

const TARGETS: [row: keyof typeof ROWS, peer: string, target: Figure['target']][] = [
  ['drain', 'floor', { atLeast: 0.75 }],
  ['realistic', 'floor', { atLeast: 0.95 }],
  ['latency, p50', 'parallel-consumer', { atMost: 1.2 }],
];

/** Prints the median of the rounds for each sender, and then callbackd's ratios, which are taken round by round. */
export function reportComparison(runs: Map<string, Run[]>): void {
  const readings = (row: keyof typeof ROWS, sender: string): Pick<Figure, 'value' | 'unit'>[] =>
    (runs.get(sender) ?? []).flatMap((run) => ROWS[row](run) ?? []);

  const rows = (Object.keys(ROWS) as (keyof typeof ROWS)[]).map((row) => {
    const cells = [...runs.keys()].map((sender) => {
      const all = readings(row, sender);
      return all[0] && valueOf({ value: median(all.map(({ value }) => value)), unit: all[0].unit });
    });
    return [row, ...cells];
  });
  printTable(
    ['', ...[...runs.keys()].map((sender) => sender.toUpperCase())],
    rows.filter(([, ...cells]) => cells.some(Boolean)),
  );

  const ratios = TARGETS.flatMap(([row, peer, target]) => {
    const [own, theirs] = [readings(row, 'callbackd'), readings(row, peer)];
    if (own.length === 0 || theirs.length === 0) return [];
    const each = own.map(({ value }, round) => value / theirs[round]!.value);
    const middle = ratio(`${row} against ${peer}`, median(each), 1, target);
    return [[middle.name, valueOf(middle), each.map((value) => value.toFixed(2)).join(' '), ...targetOf(middle)]];
  });
  print();
  if (ratios.length > 0) printTable(['CALLBACKD', 'MEDIAN', 'EACH ROUND', 'TARGET', ''], ratios);
  printMachine([...runs.values()].flat().flatMap((run) => Object.values(run)));
}
