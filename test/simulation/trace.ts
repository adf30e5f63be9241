import { keyOf, WEBHOOK_ID_PREFIX } from '../../src/domain/callback/ids.js';
import { clock } from '../support/guarantees/history.js';
import type { Mutation, World } from './world.js';

interface Line {
  at: number;
  /** The key of the callback that the line is about. */
  key?: string;
  text: string;
}

const EPOCH_MS = /\b1\d{12}\b/g;
const brief = (value: unknown) =>
  (JSON.stringify(value) ?? 'done').replace(EPOCH_MS, (ms) => clock(Number(ms))).replaceAll('"', '');
const keyIn = (webhookId?: string) => webhookId?.slice(WEBHOOK_ID_PREFIX.length);

/** For each call that is traced, a function that returns the callback's key and what to show of the call. */
const TRACED: Record<string, Record<string, (...args: any[]) => [string | undefined, unknown]>> = {
  store: {
    insert: (key, _, state) => [key, state],
    save: ({ key }, state) => [key, state],
    fill: ({ key }, _, state) => [key, state],
    clearCause: ({ key, state }) => [key, state.version],
  },
  lanes: {
    swap: (_, from, to) => [(to ?? from)?.key, { takes: to !== undefined }],
    vacate: (_, from) => [from.key, { takes: false }],
  },
  publisher: {
    ticket: ({ callback, version, dueAt, cause }) => [callback, { version, dueAt, cause }],
    outcome: ({ webhookId, round, status }) => [keyIn(webhookId), { round, status }],
  },
  backlogs: {
    add: ({ callback, version }) => [callback, { version }],
    release: ({ destination }, dueAt, isEmpty) => [undefined, { destination, dueAt, isEmpty }],
  },
  health: { save: ({ destination, health, notices }) => [undefined, { destination, health, notices }] },
  disabler: { disable: ({ tenant, endpoint }, why) => [undefined, { tenant, endpoint, why }] },
  sender: { send: ({ webhookId, attempt }) => [keyIn(webhookId), { attempt }] },
  observer: { reconciled: (count) => [undefined, count] },
};

/**
 * Records a run event by event: what was produced, the faults, and every write and request. It does not change the run.
 */
export class Trace {
  private readonly lines: Line[] = [];

  readonly listen: Mutation = {
    ports: (ports, process, { time }) => {
      for (const [port, methods] of Object.entries(TRACED)) {
        for (const [method, describe] of Object.entries(methods)) {
          const real = ports[port][method];
          ports[port][method] = (...args: unknown[]) => {
            const [key, what] = describe(...args);
            const line = { at: time.now, key, text: `${process.name} ${method} ${brief(what)}` };
            const ended = (how: string) => (line.text += ` -> ${how} at ${clock(time.now)}`);
            this.lines.push(line);
            const result = real(...args);
            result?.then(
              (value) => ended(method === 'insert' ? (value ? 'saved' : 'taken') : brief(value)),
              () => ended('threw'),
            );
            return result;
          };
        }
      }
      return ports;
    },
  };

  format({ history, store }: World): string {
    const produced = history.produced.map(({ at, record }): Line => {
      return { at, key: keyOf(record.tenant ?? 'default', record.id), text: `produced ${brief(record)}` };
    });
    const faults = history.faults.map((fault): Line => ({ at: fault.from, text: `FAULT ${brief(fault)}` }));
    return [...produced, ...faults, ...this.lines]
      .sort((a, b) => a.at - b.at)
      .map(({ at, key = '', text }) => `${clock(at)} ${store.callbacks.get(key)?.accepted?.request.id ?? '-'} ${text}`)
      .join('\n');
  }
}
