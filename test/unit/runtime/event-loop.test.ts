import { performance } from 'node:perf_hooks';
import { expect, it, onTestFinished, vi } from 'vitest';
import { waitIfBusy } from '../../../src/runtime/event-loop.js';

it('a batch waits only while the last quarter of a second has kept the event loop busy', () => {
  const utilization = vi.spyOn(performance, 'eventLoopUtilization');
  onTestFinished(() => utilization.mockRestore());
  const waitAfter = (active: number, idle: number) => {
    utilization.mockReturnValue({ active, idle, utilization: active / (active + idle) });
    return waitIfBusy(10);
  };
  // The third span is too short to judge, so the second still counts.
  expect([waitAfter(50, 250), waitAfter(200, 100), waitAfter(0, 100), waitAfter(90, 210)]).toEqual([0, 10, 10, 0]);
});
