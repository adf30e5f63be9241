import { setImmediate } from 'node:timers/promises';
import { Command, InvalidArgumentError } from 'commander';
import { simulate } from './simulate.js';
import { Trace } from './trace.js';
import { HOUR, START } from './time.js';
import { World } from './world.js';

function positiveInteger(text: string) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number from 1, such as 10000.');
  return Number(text);
}

const options = new Command('npm run simulate --')
  .option('--seeds <count>', 'how many seeds to run', positiveInteger, 1000)
  .option('--from <seed>', 'the first of them', positiveInteger, 1)
  .option('--seed <seed>', 'run only this seed, and print all that happens in it', positiveInteger)
  .parse()
  .opts();
const [from, seeds] = options.seed ? [options.seed, 1] : [options.from, options.seeds];

if (options.seed) {
  const trace = new Trace();
  console.log(trace.format(await new World(options.seed, trace.listen).run()));
}

const totals: Record<string, number> = { seeds, failed: 0 };
const add = (name: string, count: number) => (totals[name] = (totals[name] ?? 0) + count);
for (let seed = from; seed < from + seeds; seed++) {
  try {
    const { world, ...counts } = await simulate(seed);
    for (const [name, count] of Object.entries(counts)) add(name, count);
    add('simulated hours', (world.time.now - START) / HOUR);
    for (const kind of world.faults.injected) add(`fault: ${kind}`, 1);
  } catch (error) {
    console.error((error as Error).message);
    add('failed', 1);
    process.exitCode = 1;
  }
  const done = seed - from + 1;
  if (done % 500 === 0 && done < seeds) console.error(`${done} of ${seeds} seeds, ${totals.failed} failed`);
  await setImmediate();
}
for (const [name, total] of Object.entries(totals))
  console.log(`${name.padEnd(28)} ${Math.round(total).toLocaleString('en')}`);
