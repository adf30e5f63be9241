import { expect, it } from 'vitest';
import type { Input } from '../../../src/domain/callback/input.js';
import { Engine } from '../../../src/delivery/engine.js';
import type { Ports } from '../../../src/delivery/ports.js';
import { systemClock } from '../../../src/runtime/clock.js';

const place = { topic: 'retry.5s', partition: 0, offset: 0, timestamp: Date.now() };
const ticket = { format: 1, callback: 'key', state: 'id', version: 1, dueAt: 0, wakeAt: 0 };
const cancel = (id: string): Input => ({ kind: 'command', command: { action: 'cancel', tenant: 'shop', id } });

it.each([
  ['ticket', 'input'],
  ['input', 'ticket'],
] as const)('stops taking each %s while the store is slow, and still has room for the other kind', (flood, other) => {
  const engine = new Engine({
    clock: systemClock,
    commandPartitions: { readingOf: () => place },
    rejections: { lastOffset: async () => -1 },
    socketLimit: Infinity,
    store: { load: () => new Promise(() => {}) },
  } as unknown as Ports);
  for (let count = 0; count < 5000 && engine.room(flood) > 0; count++) {
    if (flood === 'ticket') void engine.ticket(ticket, place);
    else
      void engine.input(
        cancel(`pay-${count}`),
        { ...place, key: null, value: null, headers: [] },
        { isRevoked: false },
      );
  }
  expect([engine.room(flood), engine.room(other)]).toEqual([0, 1024]);
});
