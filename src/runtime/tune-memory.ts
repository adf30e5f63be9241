import { setFlagsFromString } from 'node:v8';

/**
 * Node cuts small buffers from slabs. At the default of 8 KiB each callback uses up a slab, which is costly to allocate
 * and to collect.
 */
const SLAB_BYTES = 32 * 1024;
/**
 * How far the heap may grow before the next full collection. By default V8 leaves so little room that it runs one every
 * few seconds. They take 3 % of the time, and decide the 99th percentile of latency.
 */
const HEAP_GROWTH_PERCENT = 200;

/** Tunes the memory settings of the whole process for delivering callbacks. */
export function tuneMemory(): void {
  Buffer.poolSize = SLAB_BYTES;
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  // After a backlog, V8 assumes that a record's objects are long-lived and allocates them in the old generation, where
  // they also keep alive whatever they point to.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
