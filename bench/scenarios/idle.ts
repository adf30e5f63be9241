import { setTimeout as sleep } from 'node:timers/promises';
import type { Scenario } from '../scenario.js';

/** What a start leaves to do in the background, such as compiling and collecting garbage. */
const SETTLE_MS = 20_000;

export const idle: Scenario = {
  name: 'idle',
  load: 'nothing, for 30 s',
  async run({ service, size }) {
    await sleep(size(SETTLE_MS, 2000));
    const { cpuMs, seconds, peakMb } = await service.meter(() => sleep(size(30_000, 5000)));
    return {
      figures: [
        { name: 'CPU', value: cpuMs.service / (10 * seconds), unit: '% of a core', target: { atMost: 3 } },
        { name: 'memory', value: peakMb, unit: 'MB' },
      ],
    };
  },
};
