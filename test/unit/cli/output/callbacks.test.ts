import { expect, it, vi } from 'vitest';
import { showAttempt } from '../../../../src/cli/output/callbacks.js';

it("an attempt is printed with its redirect's target, escaped so that a terminal does not act on it", () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  showAttempt({
    round: 1,
    number: 1,
    url: 'http://shop.example/notify',
    startedAt: '2026-03-01T10:00:00.000Z',
    durationMs: 12,
    statusCode: 301,
    error: 'bad_status',
    detail: '301, a redirect, which is never followed',
    response: '',
    location: 'https://shop.example/\u001b[2J',
  });
  const lines = log.mock.calls.map(([line]) => line);
  log.mockRestore();
  expect(lines[1]).toContain(String.raw`redirect to: https://shop.example/\u001b[2J`);
});
