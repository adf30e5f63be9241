import type { Answer, Script } from '../model/receivers.js';
import { HOUR, MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';
import { retryByOperator } from './operator.js';

type Fields = Record<string, any>;

const ENDPOINTS = ['ledger', 'mail', 'stock'];
const iso = (at: number) => new Date(at).toISOString();

/** Adds a few callbacks that use every feature at once, with repeats, conflicts and commands around them. */
export function mixedTraffic(world: World, tenants: string[]) {
  const { chance, history, producer } = world;
  for (const tenant of tenants) {
    history.tenants[tenant] = { endpoints: ENDPOINTS.slice(0, chance.between(0, 3)), ...history.tenants[tenant] };
    if (chance.of(0.5)) history.tenants[tenant].movedAt = START + chance.scale(10 * SECOND, HOUR);
  }
  const [lanes, fanOuts, commands] = [0, 0, 0].map(() => chance.pick([0, 0.3, 0.8]));
  const spanMs = chance.scale(10, 2 * MINUTE);

  for (let left = chance.between(2, 12); left > 0; left--) {
    const at = START + SECOND + chance.between(0, spanMs);
    const fields: Fields = { tenant: chance.pick(tenants), ...timing(world, at) };
    // One request that hangs for a minute would keep the breaker from probing for as long.
    if (fields.tenant === 'down') delete fields.timeout;
    if (chance.of(lanes)) fields.orderingKey = chance.pick(['order-1', 'order-1', 'order-2']);
    if (chance.of(fanOuts / 2)) fields.endpoint = '*';
    const script = scriptFor(world, fields);
    // A receiver that hangs gets a host of its own, or it would rightly slow down other callbacks to that host.
    if (script.answers.includes('hang')) fields.url = `http://hangs-${left}.example/`;
    const request = producer.request(at, fields, script);

    while (chance.of(0.25)) producer.produce(at + chance.scale(1, HOUR), request);
    if (chance.of(0.1)) producer.produce(at + chance.scale(1, HOUR), { ...request, body: 'other' }, 'conflict');
    if (chance.of(commands)) commandsFor(world, request, at);
  }
  if (chance.of(0.2)) producer.produce(START + spanMs, { action: 'retry', id: 'never' }, 'unknown_callback');
  if (chance.of(0.2)) producer.produce(START + spanMs, { id: 'bad', url: 'ftp://shop.example' }, 'invalid');
}

function timing({ chance }: World, at: number): Fields {
  const fields: Fields = chance.pick([
    {},
    { ladder: ['1s', '15s'], timeout: '10s' },
    { ladder: ['200ms'], maxAttempts: 5 },
    { ladder: ['45s', '7m', '6h'] },
    { ladder: ['5s'], timeout: '60s' },
  ]);
  if (chance.of(0.15)) fields.delay = `${chance.scale(10, 5 * HOUR)}ms`;
  else if (chance.of(0.1)) fields.deliverAt = iso(at + chance.scale(10, HOUR) * chance.pick([1, -1]));
  if (chance.of(0.1))
    fields.expiresAt = iso(
      at + 5 * HOUR * Number(!!fields.delay) + HOUR * Number(!!fields.deliverAt) + chance.scale(100, 3 * HOUR),
    );
  return fields;
}

function scriptFor({ chance }: World, { endpoint, orderingKey }: Fields): Script {
  // 22 failures take the default ladder to its end, after 26 hours.
  const failures = chance.pick([0, 0, 0, 1, 1, 2, 3, 6, orderingKey ? 10 : 22]);
  const answers: Answer[] = Array.from({ length: failures }, () => 500);
  if (!endpoint && failures > 0 && chance.of(0.2)) answers[chance.between(0, failures - 1)] = 'hang';
  if (chance.of(0.05)) answers.push(410);
  return { answers, delayMs: chance.pick([2, 50, 50, 2500, 8000]) };
}

function commandsFor(world: World, request: Fields, requestedAt: number) {
  const { chance, history, producer } = world;
  const { tenant } = request;
  const children = request.endpoint ? history.tenants[tenant].endpoints!.map((each) => `${request.id}~${each}`) : [];
  if (request.endpoint && children.length === 0) return;
  const anyId = () => (chance.of(0.7) ? request.id : chance.pick([request.id, ...children]));
  if (chance.of(0.15))
    producer.produce(requestedAt - chance.scale(1, SECOND), { action: 'cancel', tenant, id: anyId() });

  let at = requestedAt;
  do {
    at += chance.scale(1, chance.pick([10 * SECOND, MINUTE, 3 * HOUR]));
    const command: Fields = { action: chance.pick(['cancel', 'retry', 'retry', 'reschedule']), tenant, id: anyId() };
    if (command.action === 'reschedule') command.deliverAt = iso(at + chance.scale(1, 3 * HOUR));
    const way = chance.pick(['by the API', 'twice', 'once', 'once']);
    if (command.action === 'retry' && chance.of(0.5)) {
      retryByOperator(world, at, command, requestedAt);
    } else if (way === 'by the API') {
      producer.operate(at, command);
    } else if (way === 'twice') {
      command.commandId = `command-${at}`;
      for (const laterMs of [0, chance.scale(1, HOUR)]) producer.produce(at + laterMs, command);
    } else {
      producer.produce(at, command);
    }
  } while (chance.of(0.6));
}
