import { createRequire } from 'node:module';

/** The fields of callbackd's own `package.json`. */
export const PACKAGE = createRequire(import.meta.url)('../../package.json') as {
  version: string;
  description: string;
  license: string;
};
