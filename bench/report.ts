import { cpus, totalmem } from 'node:os';
import { type Cell, printTable } from '../src/cli/output/table.js';
import { print } from '../src/cli/output/terminal.js';
import { type Figure, meetsTarget, type Result } from './result.js';
import { PARTS } from './rig/meter.js';

const DISTURBED = 0.15;

export function machine(): string {
  return `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
}

export function valueOf({ value, unit = '' }: Pick<Figure, 'value' | 'unit'>): string {
  const maximumFractionDigits = value < 10 ? 2 : value < 100 ? 1 : 0;
  return `${value.toLocaleString('en', { maximumFractionDigits })} ${unit}`.trim();
}

export function summaryOf({ figures }: Result): string {
  return figures.map((figure) => `${figure.name} ${valueOf(figure)}`).join('; ');
}

export function targetOf(figure: Figure): Cell[] {
  const { target, unit } = figure;
  if (!target) return ['', ''];
  const [sign, value] = 'atMost' in target ? ['≤', target.atMost] : ['≥', target.atLeast];
  const verdict: Cell = meetsTarget(figure) ? { text: 'met', style: 'green' } : { text: 'MISSED', style: 'red' };
  return [`${sign} ${valueOf({ value, unit })}`, verdict];
}

export function report(results: [scenario: string, Result][]): void {
  printTable(
    ['SCENARIO', 'FIGURE', 'VALUE', 'TARGET', ''],
    results.flatMap(([scenario, { figures }]) =>
      figures.map((figure, index) => [index === 0 ? scenario : '', figure.name, valueOf(figure), ...targetOf(figure)]),
    ),
  );
  const costs = results.flatMap(([scenario, { cost }]) => (cost ? { scenario, ...cost } : []));
  if (costs.length > 0) {
    print();
    print("CPU for each callback in µs, the service's peak memory, and the machine's share that went to other work:");
    printTable(
      ['SCENARIO', ...PARTS.map((part) => part.toUpperCase()), 'PEAK MB', 'OTHER %'],
      costs.map(({ scenario, cpuMs, callbacks, peakMb, otherShare }) => [
        scenario,
        ...PARTS.map((part) => Math.round((1000 * cpuMs[part]) / callbacks)),
        Math.round(peakMb),
        Math.round(100 * otherShare),
      ]),
    );
  }
  printMachine(results.map(([, result]) => result));
}

export function printMachine(results: Result[]): void {
  print();
  print(machine());
  if (results.some(({ cost }) => cost && cost.otherShare > DISTURBED)) {
    print(`Other work took over ${100 * DISTURBED} % of the machine. Run again when it is quiet.`, 'yellow');
  }
}
