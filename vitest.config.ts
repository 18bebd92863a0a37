import { defineConfig } from 'vitest/config';
import { listUnrunnableTestFiles } from './test/support/components.ts';

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real/**', 'test/install/**', 'test/slow/**', ...listUnrunnableTestFiles()],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: { name: 'real', include: ['test/real/**/*.test.ts'], testTimeout: 180_000, hookTimeout: 180_000 },
      },
      { test: { name: 'slow', include: ['test/slow/*.test.ts'], maxConcurrency: 16, testTimeout: 900_000 } },
      {
        test: {
          name: 'install',
          include: ['test/install/*.test.ts'],
          testTimeout: 240_000,
          hookTimeout: 60_000,
        },
      },
    ],
  },
});
