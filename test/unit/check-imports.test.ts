import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';

it('names each import that breaks the layout, and no other', () => {
  const root = scratchFolder();
  for (const [file, text] of Object.entries({
    'api/up.ts': "import '../modules/keys/keys.service.js';",
    'cli/fine.ts': "import '../delivery/up.js'; import 'commander';",
    'delivery/up.ts': "await import('../api/a.js');",
    'delivery/driver.ts': "import type { Db } from 'mongodb';",
    'delivery/nest.ts': "import '@nestjs/common';",
    'domain/impure.ts': "import 'node:fs'; import 'node:crypto';",
    'kafka/client/create-client.ts': "import './kafkajs/adapter.js';",
    'kafka/client/kafkajs/adapter.ts': "import 'kafkajs'; error.name === 'KafkaJSConnectionError';",
    'kafka/schema-registry/fine.ts': "import 'protobufjs'; import '../client/client.js';",
    'kafka/adapter.ts': "import './client/kafkajs/adapter.js';",
    'kafka/error-name.ts': "error.name === 'KafkaJSConnectionError';",
    'kafka/private.ts': "require('kafkajs/src/errors');",
    'kafka/types.ts': "import type { Admin } from 'kafkajs';",
    'mongo/driver/fine.ts': "import 'mongodb/lib/cmap/connection.js';",
    'mongo/private.ts': "import 'mongodb/lib/cmap/connection.js';",
    'modules/keys/keys.controller.ts': "import './keys.service.js'; import '../../mongo/a.js';",
    'modules/keys/keys.service.ts': "import '../../mongo/a.js'; import '../audit/b.js'; import '@nestjs/common';",
    'modules/audit/b.ts': "import '../keys/c.js'; import '../../api/a.js';",
    'mongo/a.ts': "export * from '../tenants/b.js'; import 'mongodb';",
    'tenants/b.ts': "import '../mongo/c.js';",
    'utils/c.ts': '',
  })) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }

  const { status, stderr } = spawnSync(process.execPath, ['scripts/check-imports.js', root], { encoding: 'utf8' });

  expect(status).toBe(1);
  expect(stderr.trim().split('\n').sort()).toEqual([
    'a cycle of folders: modules/audit → modules/keys → modules/audit, through modules/audit/b.ts, modules/keys/keys.service.ts',
    'a cycle of folders: mongo → tenants → mongo, through mongo/a.ts, tenants/b.ts',
    'api/up.ts imports ../modules/keys/keys.service.js, but modules is not below api',
    'delivery/driver.ts imports mongodb, which delivery may not',
    'delivery/nest.ts imports @nestjs/common, which delivery may not',
    'delivery/up.ts imports ../api/a.js, but api is not below delivery',
    'domain/impure.ts imports node:fs, which domain may not',
    'kafka/adapter.ts imports ./client/kafkajs/adapter.js, which only kafka/client may',
    'kafka/error-name.ts names KafkaJSConnectionError; use the errors in kafka/client/errors.ts',
    'kafka/private.ts imports kafkajs/src/errors, which kafka may not',
    'kafka/types.ts imports kafkajs, which kafka may not',
    'modules/keys/keys.controller.ts imports ../../mongo/a.js, which a controller may not; call it from a service',
    'mongo/private.ts imports mongodb/lib/cmap/connection.js, which mongo may not',
    'utils/c.ts: utils is in no layer; add it to scripts/check-imports.js',
  ]);
});
