import { once } from 'node:events';
import { createServer } from 'node:http';
import { freePort, LOOPBACK } from '../servers/ports.js';
import { type Answer, type Merchant, MERCHANTS, TRIAL } from './merchants.js';

export interface MerchantServer {
  port: number;
  url(tenant: string, path: string): string;
}

type Answering = Pick<Merchant, 'tenant' | 'answer'>;

/** Serves each sample merchant at `TENANT.localhost`, for as long as this process runs. */
export async function startMerchants(
  preferredPort?: number,
  merchants: Answering[] = [TRIAL, ...MERCHANTS],
): Promise<MerchantServer> {
  const server = createServer((request, response) => {
    const { url: path = '/', headers } = request;
    const merchant = merchants.find(({ tenant }) => headers.host?.startsWith(`${tenant}.`));
    const answer: Answer = merchant?.answer({ path, attempt: Number(headers['callbackd-attempt']) }) ?? { status: 404 };
    if (answer === 'reset') return void request.socket.resetAndDestroy();
    request.resume();
    setTimeout(() => response.writeHead(answer.status, answer.headers).end(answer.body), answer.afterMs);
  });
  const port = await freePort(preferredPort);
  await once(server.listen(port, LOOPBACK), 'listening');
  return { port, url: (tenant, path) => `http://${tenant}.localhost:${port}${path}` };
}
