import { defineConfig } from 'vitest/config';

// The store's tests once more, and a load, on a sharded MongoDB. Its six processes take too long for `npm test`.
export default defineConfig({
  test: {
    include: [
      'test/sharded/*.test.ts',
      'test/integration/mongo/{callbacks,collections}/*.test.ts',
      'test/integration/mongo/queries.test.ts',
    ],
    globalSetup: 'test/sharded/global-setup.ts',
    env: { FAULTS: 'full' },
    testTimeout: 400_000,
    hookTimeout: 120_000,
    teardownTimeout: 30_000,
    fileParallelism: false,
  },
});
