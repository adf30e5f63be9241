import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';

it('names each import that breaks the layout, and no other', () => {
  const root = scratchFolder();
  for (const [file, text] of Object.entries({
    'cli/fine.ts': "import '../engine/up.js'; import 'commander';",
    'engine/up.ts': "await import('../api/a.js');",
    'engine/driver.ts': "import type { Db } from 'mongodb';",
    'callback/impure.ts': "import 'node:fs'; import 'node:crypto';",
    'store/a.ts': "export * from '../tenants/b.js'; import 'mongodb';",
    'tenants/b.ts': "import '../store/c.js';",
    'utils/c.ts': '',
  })) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }

  const { status, stderr } = spawnSync(process.execPath, ['scripts/check-imports.js', root], { encoding: 'utf8' });

  expect(status).toBe(1);
  expect(stderr.trim().split('\n').sort()).toEqual([
    'a cycle of folders: store → tenants → store, through store/a.ts, tenants/b.ts',
    'callback/impure.ts imports node:fs, which callback may not',
    'engine/driver.ts imports mongodb, which engine may not',
    'engine/up.ts imports ../api/a.js, but api is not below engine',
    'utils/c.ts: utils is in no layer; add it to scripts/check-imports.js',
  ]);
});
