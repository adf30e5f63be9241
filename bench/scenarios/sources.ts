import { lostOrRepeated, ratio } from '../result.js';
import type { Route } from '../rig/producer.js';
import { type Context, headline, type Scenario, warmUp } from '../scenario.js';
import { drain, drainBacklog, drainSize } from './throughput.js';

type Message = ReturnType<Route['messagesOf']>[number];

const TOPIC = 'events';
const UNWANTED_FOR_EACH_WANTED = 99;

/** Restarts the service with a source of CloudEvents. The tenant is in the data, so each event has to be parsed. */
async function startWithSource({ service }: Context): Promise<void> {
  const topic = await service.producer.createTopic(TOPIC);
  await service.restartWith(`
sources:
  payments:
    topic: ${topic}
    format: cloudevents
    types: [payment.*]
    tenant: { field: /merchantId }
    reference: { attribute: subject }
    url: { attribute: notifyurl }
`);
}

/** The event that a source turns back into this request. */
function eventOf(request: Message, mode: 'binary' | 'structured', otherType?: string): Message {
  const { id, tenant, reference, type, url, body } = JSON.parse(request.value) as Record<string, string> & {
    body: object;
  };
  const attributes = {
    specversion: '1.0',
    id,
    source: '/payments',
    type: otherType ?? type,
    subject: reference,
    notifyurl: url,
  };
  const data = { merchantId: tenant, ...(body as object) };
  if (mode === 'structured') {
    const headers = { 'content-type': 'application/cloudevents+json' };
    return { key: request.key, headers, value: JSON.stringify({ ...attributes, data }) };
  }
  const headers = Object.fromEntries(Object.entries(attributes).map(([name, text]) => [`ce_${name}`, text!]));
  return { key: request.key, headers: { ...headers, 'content-type': 'application/json' }, value: JSON.stringify(data) };
}

export const source: Scenario = {
  name: 'source',
  load: 'as drain, with the backlog in a source of CloudEvents',
  against: drain,
  async run(context) {
    const route: Route = { topic: TOPIC, messagesOf: (request) => [eventOf(request, 'binary')] };
    await startWithSource(context);
    await warmUp(context);
    await drainBacklog(context, { count: context.size(5000, 200), route });
    const result = await drainBacklog(context, { count: drainSize(context), route });
    // The relay runs ahead of the engine, so much of its work falls into the ramp, which the first figure leaves out.
    result.figures.splice(
      1,
      0,
      ratio('against drain', headline(result), headline(context.base), { atLeast: 0.7 }),
      ratio('with the ramp', result.rateWithRamp!, context.base.rateWithRamp!, { atLeast: 0.7 }),
    );
    return result;
  },
};

export const sourceFilter: Scenario = {
  name: 'source-filter',
  load: 'a source that passes over 99 % of 300,000 CloudEvents of 1 KiB, in binary and then in structured mode',
  async run(context) {
    const { service, size } = context;
    await startWithSource(context);
    await warmUp(context);
    const read = async (mode: 'binary' | 'structured', count: number) => {
      const flow = await service.flow({ count });
      const messagesOf = (request: Message): Message[] => [
        ...Array<Message>(UNWANTED_FOR_EACH_WANTED).fill(eventOf(request, mode, 'user.updated')),
        eventOf(request, mode),
      ];
      await service.producer.writeBacklog(flow, { topic: TOPIC, messagesOf });
      const usage = await service.meter(() => flow.untilDelivered());
      return { flow, usage, records: count * (UNWANTED_FOR_EACH_WANTED + 1) };
    };

    const figures = [];
    const flows = [];
    for (const mode of ['binary', 'structured'] as const) {
      await read(mode, size(300, 50));
      const { flow, usage, records } = await read(mode, size(3000, 300));
      flows.push(flow);
      figures.push(
        { name: `${mode} records`, value: records / usage.seconds, unit: '/s', target: { atLeast: 30_000 } },
        { name: `${mode} CPU for each record`, value: (1000 * usage.cpuMs.service) / records, unit: 'µs' },
      );
    }
    return { figures: [...figures, lostOrRepeated(...flows)] };
  },
};
