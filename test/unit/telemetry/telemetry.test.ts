import { pino } from 'pino';
import { expect, it } from 'vitest';
import { Telemetry } from '../../../src/telemetry/telemetry.js';

it("counts lost records under their topic's full name, and starts each series at 0", async () => {
  const telemetry = new Telemetry({ topicPrefix: 'pay' }, pino({ enabled: false }));
  telemetry.lostRecords('requested', 3);
  telemetry.lostRecords('requested', 4);
  expect((await telemetry.scrape()).text.match(/^callbackd_lost_records_total.*/gm)).toEqual([
    'callbackd_lost_records_total{topic="pay.requested"} 7',
    'callbackd_lost_records_total{topic="pay.internal.command"} 0',
  ]);
});
