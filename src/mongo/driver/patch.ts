import { Connection } from 'mongodb/lib/cmap/connection.js';

/**
 * When a socket can't take a whole command at once, the driver waits for its `drain` or `error` event. A socket that
 * times out, or that the server has just closed, emits neither, so the call never ends and every later batch waits
 * behind it. This patch also ends the wait when the connection closes, and the driver then throws that connection's
 * error. It replaces a private method, so the driver's version is pinned.
 * test/integration/mongo/driver/contract.test.ts shows whether a new version still needs it.
 */
export function patchDriver(): void {
  const { writeCommand } = Connection.prototype;
  Connection.prototype.writeCommand = function (...command) {
    return new Promise((resolve, reject) => {
      this.once('close', resolve);
      void writeCommand
        .apply(this, command)
        .then(resolve, reject)
        .finally(() => this.off('close', resolve));
    });
  };
}
