import { type Figure, never, ratio, type Result } from '../result.js';
import { waitFor, STALLED_AFTER_MS } from '../rig/wait.js';
import { type Context, headline, type Scenario, warmUp } from '../scenario.js';
import { drain, drainBacklog } from './throughput.js';

const RECEIVERS = 50;
const MOST_MB = 700;
/** Resident memory differs by about this much from one run to the next. */
const MEMORY_NOISE = 1.15;

/** Against `drain` the throughput counts, and against a tenth of the width the memory. */
function widthScenario(
  name: string,
  load: string,
  against: Scenario,
  measure: (context: Context) => Promise<Result>,
): Scenario {
  async function run(context: Context): Promise<Result> {
    await warmUp(context);
    const { base } = context;
    const {
      figures: [throughput, ...promises],
      cost,
    } = await measure(context);
    const { peakMb } = cost!;
    const compared =
      against === drain
        ? ratio('against drain', throughput!.value, headline(base), { atLeast: 0.5 })
        : ratio(`memory against ${against.name}`, peakMb, base.cost!.peakMb, { atMost: MEMORY_NOISE });
    const memory: Figure = { name: 'peak memory', value: peakMb, unit: 'MB', target: { atMost: MOST_MB } };
    return { figures: [throughput!, compared, memory, ...promises], cost };
  }
  return { name, load, against, run };
}

const oneEach = (count: number) => (context: Context) =>
  drainBacklog(context, {
    count: context.size(count, count / 20),
    receivers: RECEIVERS,
    fields: (index) => ({ tenant: `tenant-${index}` }),
  });

export const tenants = widthScenario(
  'tenants',
  'a backlog of one callback each for 100,000 tenants, at 50 receivers',
  drain,
  oneEach(100_000),
);
export const tenantsWide = widthScenario('tenants-10x', 'as tenants, with a million', tenants, oneEach(1_000_000));

/** Measures the first `measured` callbacks, since a wide one has millions. */
const fanningOut =
  (endpoints: number, events: number, measured: number) =>
  async ({ service, size }: Context): Promise<Result> => {
    const receivers = await service.receivers(RECEIVERS);
    const seen = new Set<unknown>();
    let repeats = 0;
    const urlOf = receivers.route('fan-out', (_, response) => {
      const id = response.req.headers['webhook-id'];
      if (seen.has(id)) repeats++;
      seen.add(id);
      response.end();
    });
    const names = Array.from({ length: size(endpoints, endpoints / 10) }, (_, index) => index);
    while (names.length > 0) {
      await Promise.all(
        names.splice(0, 50).map((it) => service.call('PUT', `tenants/wide/endpoints/e${it}`, { url: urlOf(it) })),
      );
    }
    const body = { data: 'x'.repeat(1024) };
    const records = Array.from({ length: events }, (_, index) => ({
      id: `event-${index}`,
      tenant: 'wide',
      endpoint: '*',
      body,
    }));
    await service.producer.send(records);

    const count = size(measured, measured / 50);
    const usage = await service.meter(async () => {
      for (let before = -1; seen.size < count && seen.size > before;) {
        before = seen.size;
        await waitFor(() => seen.size > before, STALLED_AFTER_MS);
      }
    });
    return {
      figures: [
        { name: 'throughput', value: seen.size / usage.seconds, unit: '/s' },
        never('lost or repeated', Math.max(0, count - seen.size) + repeats),
      ],
      cost: { ...usage, callbacks: seen.size },
    };
  };

export const fanOut = widthScenario(
  'fan-out',
  '500 events for a tenant with 1,000 endpoints',
  drain,
  fanningOut(1000, 500, 500_000),
);
export const fanOutWide = widthScenario(
  'fan-out-10x',
  'as fan-out with 10,000 endpoints, measured on the first tenth',
  fanOut,
  fanningOut(10_000, 500, 500_000),
);
