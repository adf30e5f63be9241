import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, Option } from 'commander';
import { flushOutput, printNote, printJson } from '../src/cli/output/terminal.js';
import { stopSignal } from '../src/cli/stop-signal.js';
import { type Stack, startStack } from '../src/dev/servers/stack.js';
import { compare, COMPARED, type Run } from './peers/compare.js';
import { reportComparison } from './peers/report.js';
import { SENDERS } from './peers/senders.js';
import { machine, report, summaryOf } from './report.js';
import { breaksPromise, type Result } from './result.js';
import { Deployment } from './rig/deployment.js';
import type { Scenario } from './scenario.js';
import { dead, expiry, overloaded, raised, returned, secret } from './scenarios/destinations.js';
import { blame, cancel } from './scenarios/downtime.js';
import { ended } from './scenarios/ended.js';
import { burst, hanging, outage, rate, stuck } from './scenarios/fairness.js';
import { flood, floodAtStart, floodInTiers } from './scenarios/flood.js';
import { idle } from './scenarios/idle.js';
import { backlog, body, drain, keys, large, realistic, receivers } from './scenarios/throughput.js';
import { leader } from './scenarios/leader.js';
import { oneKey } from './scenarios/one-key.js';
import { scale } from './scenarios/scale.js';
import { retries } from './scenarios/retries.js';
import { source, sourceFilter } from './scenarios/sources.js';
import { searches } from './scenarios/searches.js';
import { lateness, latency, neighbour, retry } from './scenarios/timing.js';
import { CLOCK_AHEAD_MS, waiting } from './scenarios/waiting.js';
import { fanOut, fanOutWide, tenants, tenantsWide } from './scenarios/width.js';

// Each comes after the one that it is compared with. Those that leave the servers much to clean up come last.
const SCENARIOS = [
  [latency, retry, neighbour, drain, realistic, retries, oneKey, keys, scale],
  [source, sourceFilter],
  [lateness, searches, burst, stuck, hanging, rate, outage],
  [cancel, blame, overloaded, raised, expiry, returned, secret],
  [idle, receivers, body, backlog, large, dead, tenants, fanOut, tenantsWide, fanOutWide],
  [flood, floodAtStart, floodInTiers, leader, ended, waiting],
].flat();

const command = new Command('npm run bench --')
  .description('Measures the built service on a Kafka and a MongoDB of its own. Needs Linux, and 10 GB of disk.')
  .addArgument(new Argument('[scenario...]', 'without any, all').choices(SCENARIOS.map(({ name }) => name)))
  .option('--quick', 'small sizes, to see that it works; the figures mean little')
  .option('--peers', `compare callbackd with other senders in ${COMPARED.join(', ')}; needs Maven and JDK 25`)
  .addOption(new Option('--senders <name...>', 'with --peers: only these').choices(SENDERS.map(({ name }) => name)))
  .option('--rounds <count>', 'with --peers: how often each sender runs', Number, 3)
  .option('--json', 'print JSON')
  .addHelpText(
    'after',
    ['\nScenarios:', ...SCENARIOS.map(({ name, load }) => `  ${name.padEnd(14)}${load}`)].join('\n'),
  )
  .parse();
const { quick, json, peers, senders, rounds } = command.opts<{
  quick?: boolean;
  json?: boolean;
  peers?: boolean;
  senders?: string[];
  rounds: number;
}>();
const size = (full: number, small: number): number => (quick ? small : full);
const named = SCENARIOS.filter(({ name }) => command.args.length === 0 || command.args.includes(name));
const needs = (one: Scenario | undefined, other: Scenario): boolean =>
  !!one && (one === other || needs(one.against, other));
const chosen = SCENARIOS.filter((scenario) => named.some((one) => needs(one, scenario)));

if (peers && !command.args.every((name) => COMPARED.some((compared) => compared === name))) {
  command.error(`With --peers, the scenarios are ${COMPARED.join(', ')}`);
}

const folder = await mkdtemp(join(tmpdir(), 'callbackd-bench-'));
const results = new Map<Scenario, Result>();
let comparison: Map<string, Run[]> | undefined;
let stack: Stack | undefined;

async function measure(scenario: Scenario, service: Deployment): Promise<void> {
  const startedAt = Date.now();
  await Promise.all([service.start(), service.producer.connect()]);
  const base = (scenario.against && results.get(scenario.against)) ?? { figures: [] };
  const result = await scenario.run({ service, base, size });
  results.set(scenario, result);
  printNote(`${scenario.name} (${Math.round((Date.now() - startedAt) / 1000)} s): ${summaryOf(result)}`);
  if (result.figures.some(breaksPromise)) process.exitCode = 1;
}

async function compareWithPeers(servers: Stack): Promise<void> {
  const scenarios = COMPARED.filter((name) => named.some((scenario) => scenario.name === name));
  const compared = SENDERS.filter(({ name }) => senders?.includes(name) ?? true);
  comparison = await compare({ senders: compared, scenarios, rounds, size }, () => new Deployment(servers, folder));
  const all = [...comparison.values()].flat().flatMap((run) => Object.values(run));
  if (all.some(({ figures }) => figures.some(breaksPromise))) process.exitCode = 1;
}

async function measureAll(): Promise<void> {
  stack = await startStack(folder, {
    kafka: {
      // Java's second compiler would take most of a core for minutes, and decide every percentile.
      javaOptions: ['-Xms1g', '-Xmx1g', '-XX:TieredStopAtLevel=1'],
      properties: { 'log.message.timestamp.after.max.ms': 2 * CLOCK_AHEAD_MS },
    },
    mongo: { cacheGb: Math.min(4, Math.ceil(totalmem() / 2 ** 32)) },
  });
  if (peers) return compareWithPeers(stack);
  for (const scenario of chosen) {
    const service = new Deployment(stack, folder);
    await measure(scenario, service).catch((error: unknown) => {
      console.error(`${scenario.name} failed:`, error);
      process.exitCode = 1;
    });
    await service.close();
  }
}

try {
  await Promise.race([measureAll(), stopSignal().then(() => (process.exitCode = 1))]);
} finally {
  const byName = [...results].map(([{ name }, result]): [string, Result] => [name, result]);
  if (json) printJson({ machine: machine(), quick: quick ?? false, results: Object.fromEntries(comparison ?? byName) });
  else if (comparison) reportComparison(comparison);
  else report(byName);
  await stack?.kill();
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
await flushOutput();
process.exit();
