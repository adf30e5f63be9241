import { Connection } from 'mongodb/lib/cmap/connection.js';

/**
 * A command that its socket does not take at once makes the driver wait for `drain` or `error`. A socket that times out,
 * or that the server has just closed, gives neither: the call never ends, and every later batch waits behind it.
 * With this the wait ends when the connection closes, and the driver then throws the connection's error.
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
