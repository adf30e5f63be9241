import { randomBytes } from 'node:crypto';

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. A test that needs servers belongs in test/integration.`);
  return value;
}

/** The servers that all test files share. */
export const servers = {
  get brokers() {
    return required('TEST_KAFKA_BROKERS').split(',');
  },
  get mongodbUrl() {
    return required('TEST_MONGODB_URL');
  },
  get registryUrl() {
    return required('TEST_SCHEMA_REGISTRY_URL');
  },
};

/** A name for a topic prefix or a database that no other test has. */
export function uniqueName(): string {
  return `test${randomBytes(5).toString('hex')}`;
}

/** Returns `url` with `database` as its path. `URL` can't be used, since it does not parse a list of hosts. */
export function databaseUrl(database: string, url = servers.mongodbUrl): string {
  return url.replace(/^([^/]+\/\/[^/?]+)[^?]*/, `$1/${database}`);
}
