import { CombinedWatermark } from '../../domain/scheduling/watermark.js';
import type { Ports } from '../ports.js';

/**
 * A partition's watermark can be half a second old, and an exchange takes two of these periods to cross from one
 * instance to another. Together that is well within the 2 s by which a watermark may lag before an attempt waits.
 */
export const EXCHANGE_EVERY_MS = 400;

/** What this instance knows of how far commands have been applied, in its own partitions and in the others'. */
export class Watermarks {
  private combined = new CombinedWatermark([], []);

  constructor(private readonly ports: Pick<Ports, 'commandPartitions' | 'watermarkStore'>) {}

  /** Whether every command that must be applied before an attempt that was due at `dueAt` has been. */
  allows(dueAt: number, tenant: string, id?: string): boolean {
    return this.combined.allows(dueAt, tenant, id);
  }

  /** The partition that every retry waits for, if its watermark is older than `time`. */
  partitionBehind(time: number): string | undefined {
    return this.combined.time < time ? this.combined.slowest : undefined;
  }

  async exchange(): Promise<void> {
    const { commandPartitions, watermarkStore } = this.ports;
    const [names, own] = [commandPartitions.names(), commandPartitions.watermarks()];
    const ownNames = new Set(own.map(({ partition }) => partition));
    const learn = async (): Promise<void> => {
      const others = names.every((name) => ownNames.has(name)) ? [] : await watermarkStore.load();
      this.combined = new CombinedWatermark(names, [...others, ...own]);
    };
    await Promise.all([own.length > 0 && watermarkStore.publish(own), learn()]);
  }
}
