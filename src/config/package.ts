import { createRequire } from 'node:module';

/** What callbackd's own `package.json` says of it. */
export const PACKAGE = createRequire(import.meta.url)('../../package.json') as {
  version: string;
  description: string;
  license: string;
};
