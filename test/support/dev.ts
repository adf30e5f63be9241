import { expect } from 'vitest';
import { apiClient } from './api-client.js';
import { BIN } from './instance.js';
import type { Job } from './terminal.js';

/** The shell command that runs the built program. */
export const CALLBACKD = `'${process.execPath}' '${BIN}'`;

/** Waits until a `callbackd dev` is running, and reads what it printed. */
export async function devBanner(dev: Job) {
  const tryNext = await dev.shows(/^ {2}((?:npx )?callbackd send .*)\n/m);
  const [url, key] = (await dev.shows(/Console +(\S+)/)).split('/#key=');
  return { url, key, tryNext, brokers: await dev.shows(/^Kafka +([\d.:]+)/m), api: apiClient(url, key) };
}

export function expectWholeDemo(output: string) {
  const expected = [
    /attempt 1: 503/,
    /waits \d+s in callback\.retry\.5s/,
    /attempt 2: 200, but .*busy/,
    /waits \d+s in callback\.retry\.10s/,
    /attempt 3: 200, acknowledged/,
    /callback\.outcome/,
    /"status": "delivered"/,
  ];
  expect(output).toMatch(new RegExp(expected.map(({ source }) => source).join('[^]*')));
}
