import { HEALTHY, type Merchant } from './merchants.js';
import type { MerchantServer } from './server.js';

/** A request or a command, as a producer writes it. A string is a record that is not even JSON. */
export type SampleRecord = ({ tenant: string; id: string } & Record<string, unknown>) | string;

type Notice = Exclude<SampleRecord, string>;

/** Generates the records that a payment platform would write about its merchants' orders. */
export class Notices {
  constructor(private readonly server: MerchantServer) {}

  paid(merchant: Merchant, order: number): Notice {
    return this.notice(merchant, order, 'payment.succeeded', `pay-${order}`);
  }

  /** Most orders are just paid. Some bring a refund, a reminder for later, or a producer's mistake. */
  forOrder(merchant: Merchant, order: number): SampleRecord[] {
    const paid = this.paid(merchant, order);
    const closing = { ...this.notice(merchant, order, 'order.expired', `close-${order}`), delay: '30m' };
    if (order % 41 === 0) return this.mistake(paid, order / 41);
    if (order % 13 === 0) return [closing];
    if (order % 17 === 0) return [closing, paid, { action: 'cancel', tenant: closing.tenant, id: closing.id }];
    if (order % 19 === 0) return [paid, this.notice(merchant, order, 'refund.succeeded', `refund-${order}`)];
    if (order % 23 !== 0) return [paid];
    const delay = ['15m', '90m', '6h', '3d'][order % 4];
    return [paid, { ...this.notice(HEALTHY, order, 'subscription.renewing', `renew-${order}`), delay }];
  }

  private mistake(paid: Notice, index: number): SampleRecord[] {
    const mistakes: SampleRecord[][] = [
      [{ ...paid, deliverAt: new Date().toISOString().slice(0, 16).replace('T', ' ') }],
      [{ ...paid, policy: 'alipay-v2' }],
      [paid, { ...paid, type: 'payment.failed' }],
      [JSON.stringify(paid).slice(0, 80)],
      [{ ...paid, url: undefined, endpoint: 'warehouse' }],
    ];
    return mistakes[index % mistakes.length] ?? [];
  }

  private notice({ tenant, path, format, ladder }: Merchant, order: number, type: string, id: string): Notice {
    const cents = ((order * 73) % 400) * 100 + 299;
    const reference = `order-${order}`;
    const content = {
      json: { body: { type, order: reference, amount: cents / 100, currency: 'USD' } },
      form: { form: { notify_type: type, out_trade_no: reference, total_amount: (cents / 100).toFixed(2) } },
      xml: {
        contentType: 'text/xml',
        body: `<xml><event>${type}</event><out_trade_no>${reference}</out_trade_no><total_fee>${cents}</total_fee></xml>`,
      },
    }[format ?? 'json'];
    const address = path ? { url: this.server.url(tenant, path) } : { endpoint: '*' };
    const metadata = { channel: order % 3 === 0 ? 'app' : 'web' };
    return { id, tenant, reference, type, ...address, ...content, ladder, metadata };
  }
}
