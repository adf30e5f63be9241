import { keyOf, webhookIdOf } from '../../src/callback/ids.js';
import { clock } from '../support/promises/history.js';
import type { Mutation, World } from './world.js';

const brief = (value: unknown) =>
  JSON.stringify(value)
    ?.replace(/\b1\d{12}\b/g, (ms) => clock(Number(ms)))
    .replaceAll('"', '');

/** Tells a run event by event: what was produced, the faults, and every write and request. It changes nothing. */
export class Story {
  private readonly lines: { at: number; key?: string; text: string }[] = [];

  readonly listen: Mutation = (ports, { name: who }, { time }) => {
    const told = <Port extends object>(
      port: Port,
      method: keyof Port & string,
      tell: (...args: any[]) => [string | undefined, unknown],
    ) => {
      const real = port[method] as (...args: unknown[]) => Promise<unknown>;
      port[method] = ((...args: unknown[]) => {
        const [key, what] = tell(...args);
        const line = { at: time.now, key, text: `${who} ${method} ${brief(what)}` };
        this.lines.push(line);
        const result = real(...args);
        result.then(
          (value: any) =>
            (line.text += ` -> ${brief(value?.stateId ? 'saved' : value) ?? 'done'} at ${clock(time.now)}`),
          () => (line.text += ' -> threw'),
        );
        return result;
      }) as never;
    };
    const ofWebhook = (id: string | null) => id?.slice(webhookIdOf('').length);
    told(ports.store, 'insert', (key, _, state) => [key, state]);
    told(ports.store, 'save', ({ key }, state) => [key, state]);
    told(ports.store, 'fill', ({ key }, _, state) => [key, state]);
    told(ports.store, 'clearCause', ({ key, state }) => [key, state.version]);
    told(ports.lanes, 'swap', (_, from, to) => [(to ?? from)?.key, { from: from?.round, to: to?.round }]);
    told(ports.log, 'remind', ({ callback, version, dueAt, cause }) => [callback, { version, dueAt, cause }]);
    told(ports.log, 'outcome', ({ webhookId, round, status }) => [ofWebhook(webhookId), { round, status }]);
    told(ports.sender, 'send', ({ webhookId, attempt }) => [ofWebhook(webhookId), { attempt }]);
    ports.observer.reconciled = ((real) => (count) => (
      this.lines.push({ at: time.now, text: `${who} reconciled ${count}` }),
      real(count)
    ))(ports.observer.reconciled);
    return ports;
  };

  tell({ history, store }: World): string {
    const produced = history.produced.map(({ at, record }) => ({
      at,
      key: keyOf(record.tenant ?? 'default', record.id),
      text: `produced ${brief(record)}`,
    }));
    const faults = history.faults.map((fault) => ({ at: fault.from, key: undefined, text: `FAULT ${brief(fault)}` }));
    const nameOf = (key?: string) => (key && store.callbacks.get(key)?.accepted?.request.id) ?? '-';
    return [...produced, ...faults, ...this.lines]
      .sort((a, b) => a.at - b.at)
      .map(({ at, key, text }) => `${clock(at)} ${nameOf(key)} ${text}`)
      .join('\n');
  }
}
