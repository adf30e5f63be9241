import type { KafkaClient } from './client/client.js';

/**
 * Holds one client at a time. It connects at the first use, and is replaced when a use fails, because a client's
 * connections and its view of the cluster can't be trusted after an error.
 */
export class ReconnectingClient {
  private current?: { client: KafkaClient; connected: Promise<void> };

  constructor(
    private readonly openClient: () => KafkaClient,
    private readonly closeClient: (client: KafkaClient) => void,
  ) {}

  /** Does not retry: if `call` rejects, so does this, and the next use gets a new client. */
  async use<T>(call: (client: KafkaClient) => Promise<T>): Promise<T> {
    const current = (this.current ??= this.connect());
    try {
      await current.connected;
      return await call(current.client);
    } catch (error) {
      if (this.current === current) this.disconnect();
      throw error;
    }
  }

  /** Fails the calls in flight. A later use connects again. */
  disconnect(): void {
    if (this.current) this.closeClient(this.current.client);
    this.current = undefined;
  }

  private connect(): NonNullable<ReconnectingClient['current']> {
    const client = this.openClient();
    return { client, connected: client.connect() };
  }
}
