declare module 'mongodb/lib/cmap/connection.js' {
  import { EventEmitter } from 'node:events';

  export class Connection extends EventEmitter {
    writeCommand: (this: Connection, ...command: unknown[]) => Promise<void>;
  }
}
