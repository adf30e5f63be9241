import { readFileSync } from 'node:fs';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
const { schemas, records } = JSON.parse(read('../fixtures/confluent/records.json'));

/** A record that Confluent's serializer wrote, from test/fixtures/confluent. */
export function recorded(name: string) {
  const { value, headers, json } = records[name];
  const bytes = (hex: string) => Buffer.from(hex, 'hex');
  return { value: bytes(value), headers: headers.map(([name, hex]) => [name, bytes(hex)]), json };
}

/** What a registry would answer for those records' schemas, by path. */
export const REGISTRY_REPLIES = new Map<string, object>(
  schemas.flatMap(({ file, ...stored }) => {
    const folder = file === 'request.proto' ? '../../schemas' : '../fixtures/confluent';
    const schemaType = stored.schemaType === 'AVRO' ? undefined : stored.schemaType;
    const reply = { ...stored, schemaType, schema: stored.schema ?? read(`${folder}/${file}`) };
    const paths = [
      `/schemas/ids/${stored.id}`,
      `/schemas/guids/${stored.guid}`,
      `/subjects/${stored.subject}/versions/1`,
    ];
    return paths.map((path) => [path, reply]);
  }),
).set('/subjects', []);
