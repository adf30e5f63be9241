import { defineConfig } from 'vitest/config';

const onServers = { globalSetup: 'test/support/global-setup.ts', hookTimeout: 120_000, maxConcurrency: 20 };

// The projects run one after another. Tests on servers mostly wait, so their files outnumber the cores.
export default defineConfig({
  test: {
    teardownTimeout: 30_000,
    projects: [
      {
        // It shares its workers with the unit tests. Its files take the longest, and its name makes them start first.
        test: {
          name: 'simulation',
          include: ['test/simulation/**/*.test.ts'],
          testTimeout: 30_000,
          maxWorkers: 2,
          sequence: { groupOrder: 0 },
        },
      },
      {
        test: {
          name: 'unit',
          include: ['test/unit/**/*.test.ts'],
          testTimeout: 30_000,
          maxWorkers: 2,
          sequence: { groupOrder: 0 },
        },
      },
      {
        test: {
          ...onServers,
          name: 'integration',
          include: ['test/integration/**/*.test.ts'],
          testTimeout: 90_000,
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          ...onServers,
          name: 'console',
          include: ['test/console/**/*.test.ts'],
          testTimeout: 90_000,
          maxWorkers: 2,
          sequence: { groupOrder: 2 },
        },
      },
      {
        test: {
          ...onServers,
          name: 'faults',
          include: ['test/faults/**/*.test.ts'],
          testTimeout: 240_000,
          // They judge lateness, and a third file's processes would starve the others of CPU.
          maxWorkers: 2,
          sequence: { groupOrder: 3 },
        },
      },
    ],
  },
});
