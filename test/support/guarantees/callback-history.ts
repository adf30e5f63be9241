import { parseDuration } from '../../../src/domain/text/duration.js';
import { keyOf, webhookIdOf } from '../../../src/domain/callback/ids.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { type Fault, groupBy, type History, type Produced, type Seen } from './history.js';

/** One attempt of a ladder. It was repeated if `sends` has more than one entry. */
export interface Step {
  round: number;
  number: number;
  sends: Seen[];
}

/** Everything that a history holds about one callback. */
export interface CallbackHistory {
  name: string;
  id: string;
  tenant: string;
  endpoint?: string;
  webhookId: string;
  record: Record<string, any>;
  /** When the callback's request could first be read. */
  requestedAt: number;
  dueAt: number;
  expiresAt: number;
  /** When its tenant was removed, if that was after its request was written. */
  removedAt: number;
  policy: { ladder: number[]; maxAttempts: number; jitter: number; timeout: number };
  /** Each command once, however often it was produced. `before` says that it came before the request. */
  commands: {
    action: string;
    at: number;
    readableAt: number;
    dueAt: number;
    before: boolean;
    racing?: boolean;
    caller?: Produced['caller'];
    url?: string;
  }[];
  seen: Seen[];
  steps: Step[];
  /** Every outcome that was published, repeats included. */
  outcomes: Record<string, any>[];
  /** The first outcome of each round, by round. */
  ends: Map<number, Record<string, any>>;
}

const duration = (text?: string) => (text === undefined ? undefined : parseDuration(text));
const time = (value?: string | number) => (value === undefined ? undefined : new Date(value).getTime());
const dueOf = ({ at, record }: Produced) => (time(record.deliverAt) ?? at) + (duration(record.delay) ?? 0);
const nameOf = ({ tenant = 'default', id }: Record<string, any>) => `${tenant}/${id}`;

export const finishedAt = (outcome: Record<string, any>) => Date.parse(outcome.finishedAt);
export const endOf = (seen: Seen, { policy }: CallbackHistory) =>
  Math.min(seen.answeredAt ?? Infinity, seen.at + policy.timeout);

/** With no tenant, a pause is for every callback. */
export const isFor = (callback: CallbackHistory, { tenant, endpoint }: Pick<Fault, 'tenant' | 'endpoint'>) =>
  (tenant ?? callback.tenant) === callback.tenant && (endpoint ?? callback.endpoint) === callback.endpoint;

function policyOf(record: Record<string, any>): CallbackHistory['policy'] {
  const named = PRESETS.get(record.policy ?? 'default');
  if (!named) throw new Error(`${nameOf(record)}: only presets can be judged; give the request a ladder of its own`);
  const ladder = record.ladder?.map(duration);
  const maxAttempts = record.maxAttempts ?? (ladder ? ladder.length + 1 : named.maxAttempts);
  return { ...named, ladder: ladder ?? named.ladder, maxAttempts, timeout: duration(record.timeout) ?? named.timeout };
}

function stepsOf(seen: Seen[], ends: CallbackHistory['ends']): Step[] {
  // A receiver is not told the round, so a request is assigned to the first round that had not ended yet.
  const roundOf = ({ at, round }: Seen) =>
    round ?? Math.min(Math.max(1, ...ends.keys()), 1 + [...ends.values()].filter((end) => finishedAt(end) < at).length);
  const numberOf = ({ headers }: Seen) => Number(headers['callbackd-attempt']);
  return [...groupBy(seen, (each) => `${roundOf(each)}.${numberOf(each)}`).values()].map((sends) => ({
    round: roundOf(sends[0]),
    number: numberOf(sends[0]),
    sends,
  }));
}

/** Works out the callbacks that the produced records ask for, in the order of their requests. */
export function callbackHistories({ produced, received, outcomes, tenants = {} }: History): CallbackHistory[] {
  const seenBy = groupBy(
    received.toSorted((a, b) => a.at - b.at),
    ({ headers }) => headers['webhook-id'],
  );
  const outcomesBy = groupBy(outcomes, (outcome) => outcome.status !== 'rejected' && nameOf(outcome));
  const taken = produced.map((each, index) => ({ ...each, index })).filter(({ rejected }) => !rejected);
  const commandsBy = groupBy(taken, ({ record }) => record.action && nameOf(record));
  const requests = groupBy(
    taken.filter(({ record }) => !record.action),
    ({ record }) => nameOf(record),
  );

  return [...requests.values()].flatMap(([request]) => {
    const { record } = request;
    const { tenant = 'default' } = record;
    const { removedAt = Infinity } = tenants[tenant] ?? {};
    const children = record.endpoint === '*' ? (tenants[tenant]?.endpoints ?? []) : [];
    const ids = children.length > 0 ? children.map((endpoint) => `${record.id}~${endpoint}`) : [String(record.id)];

    return ids.map((id): CallbackHistory => {
      const name = nameOf({ tenant, id });
      const webhookId = webhookIdOf(keyOf(tenant, id));
      const issued = [...new Set([nameOf(record), name])].flatMap((each) => commandsBy.get(each) ?? []);
      const distinct = groupBy(issued, (command) => command.record.commandId ?? command.index);
      const commands = [...distinct.values()]
        .map(([command]) => command)
        .sort((a, b) => a.index - b.index)
        .map((command) => ({
          action: command.record.action,
          at: command.at,
          readableAt: command.readableAt ?? command.at,
          dueAt: dueOf(command),
          before: command.index < request.index,
          racing: command.racing,
          caller: command.caller,
          url: command.record.url,
        }));
      const seen = seenBy.get(webhookId) ?? [];
      const own = outcomesBy.get(name) ?? [];
      const ends = new Map(own.toReversed().map((outcome) => [outcome.round, outcome]));
      const times = {
        requestedAt: request.readableAt ?? request.at,
        dueAt: dueOf(request),
        expiresAt: time(record.expiresAt) ?? Infinity,
        removedAt: request.at < removedAt ? removedAt : Infinity,
      };
      const events = { commands, seen, steps: stepsOf(seen, ends), outcomes: own, ends };
      const endpoint = id.split('~')[1] ?? record.endpoint;
      return { name, id, tenant, endpoint, webhookId, record, policy: policyOf(record), ...times, ...events };
    });
  });
}
