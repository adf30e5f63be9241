import { type Client, inTime } from './client.js';

/** Something of kafkajs's that connects at its first use, and is thrown away with its client when a use fails. */
export class Link<T extends { connect(): Promise<void> }> {
  private current?: { client: Client; end: T; connected: Promise<void> };

  constructor(
    private readonly newClient: () => Client,
    private readonly open: (client: Client) => T,
  ) {}

  async use<R>(call: (end: T) => Promise<R>): Promise<R> {
    const current = (this.current ??= this.connect());
    try {
      await current.connected;
      return await call(current.end);
    } catch (error) {
      if (this.current === current) this.close();
      throw error;
    }
  }

  close(): void {
    this.current?.client.destroy();
    this.current = undefined;
  }

  private connect(): NonNullable<Link<T>['current']> {
    const client = this.newClient();
    const end = this.open(client);
    return { client, end, connected: inTime(end.connect()) };
  }
}
