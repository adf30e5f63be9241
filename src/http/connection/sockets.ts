import { readFileSync } from 'node:fs';

/**
 * Used where there is no /proc, as on macOS, whose usual hard limit this is. Node raises the soft limit to the hard
 * one.
 */
const ASSUMED_OPEN_FILES = 10_240;
/** This share of the file descriptors is kept for Kafka, MongoDB, name servers and the API's clients. */
const RESERVED_SHARE = 1 / 4;
const MAX_RESERVED = 2048;
const WAIT_MS = 1500;

/** How many connections to receivers this process may have open, in use or idle, under its `ulimit -n`. */
export function socketLimit(): number {
  const openFiles = openFileLimit() ?? ASSUMED_OPEN_FILES;
  return openFiles - Math.min(Math.ceil(openFiles * RESERVED_SHARE), MAX_RESERVED);
}

function openFileLimit(): number | undefined {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1]) || undefined;
  } catch {
    return undefined;
  }
}

/** A semaphore on the sockets of requests in flight, so that receivers never take the process's last file descriptor. */
export class SocketSlots {
  private readonly waiting = new Set<() => void>();

  constructor(public free: number) {}

  /** Takes a slot, and waits briefly for one if necessary. Resolves to false if none became free. */
  take(): true | Promise<boolean> {
    if (this.free > 0) {
      this.free--;
      return true;
    }
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(!this.waiting.delete(grant)), WAIT_MS);
      const grant = (): void => {
        clearTimeout(timer);
        resolve(true);
      };
      this.waiting.add(grant);
    });
  }

  release(): void {
    const [next] = this.waiting;
    if (next) {
      this.waiting.delete(next);
      next();
    } else this.free++;
  }
}
