import { readFileSync } from 'node:fs';

/** The data of every recorded event that has JSON. Parsing it and writing it again would change both numbers. */
export const PAYMENT =
  '{"merchantId": "shop-42", "orderNo": 9007199254740993, "amount": 10.10, "note": "café \\"ok\\""}';
export const OUTBOX_ID = '7d826f00-9e19-4997-a2d2-320693e5ea46';

const records = JSON.parse(readFileSync(new URL('../fixtures/sources/records.json', import.meta.url), 'utf8'));
const bytes = (text: string | null) => (text === null ? null : Buffer.from(text, 'latin1'));

/** A record that the CloudEvents SDK or Debezium wrote, as test/fixtures/sources/Record.java names it. */
export function recorded(name: string, headers: Record<string, string> = {}) {
  const record = records[name];
  return { key: bytes(record.key), value: bytes(record.value), headers: { ...record.headers, ...headers } };
}
