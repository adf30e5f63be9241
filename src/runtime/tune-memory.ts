import { setFlagsFromString } from 'node:v8';

/** Node cuts small buffers from slabs. At its own 8 KiB each callback uses one up, which is dear to make and to collect. */
const SLAB_BYTES = 32 * 1024;
/**
 * How far the heap may grow before the next full collection. By itself V8 leaves so little room that it spends 3 % of
 * the time on them, one every few seconds, and they then decide the 99th percentile of latency.
 */
const HEAP_GROWTH_PERCENT = 200;

/** Sets the whole process up for delivering. */
export function tuneMemory(): void {
  Buffer.poolSize = SLAB_BYTES;
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  // After a backlog V8 takes a record's objects to be long-lived, and what they point to then outlives them too.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
