// A merchant's receiver. It checks the signature, ships each order once, and acknowledges.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const port = Number(process.env.PORT ?? 4000);
const webhook = new Webhook(process.env.WEBHOOK_SECRET ?? '');
// In a real shop this is a unique column, written in the transaction that marks the order paid.
const handled = new Set<string>();

createServer(async (request, response) => {
  const headers = request.headers as Record<string, string>;
  let payment: { order: number };
  try {
    // The signature covers the raw bytes, so nothing may parse them first.
    payment = webhook.verify(await text(request), headers) as typeof payment;
  } catch (error) {
    console.log(`Refused: ${(error as Error).message}`);
    return response.writeHead(401).end();
  }

  // Delivery is at least once. Every repeat has the same webhook-id, and must be acknowledged too.
  const id = headers['webhook-id'];
  console.log(handled.has(id) ? `Already shipped order ${payment.order}` : `Shipping order ${payment.order}`);
  handled.add(id);
  return response.end('success');
}).listen(port, '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${port}`));
