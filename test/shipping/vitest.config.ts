import { defineConfig } from 'vitest/config';

// These download, build and install, so `npm test` leaves them out. Each file has its own npm script.
export default defineConfig({
  test: { include: ['test/shipping/*.test.ts'], testTimeout: 900_000, hookTimeout: 900_000, fileParallelism: false },
});
