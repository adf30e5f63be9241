import type { Command } from 'commander';
import { CliError, EXIT } from '../cli-error.js';
import { examples, type JsonOption, operatorCommand } from '../options.js';
import { printTable } from '../output/table.js';
import { printJson } from '../output/terminal.js';
import { operatorSettings } from '../settings.js';

export function shardCommand(): Command {
  return operatorCommand(
    'shard',
    "shard the service's collections",
    'Shards the collections that grow with the number of callbacks, each on a hashed _id. CALLBACKD_MONGODB_URL must ' +
      'name a mongos, and a user with the roles readWrite and clusterManager. It is safe to repeat, and to run while the service does.',
  )
    .addHelpText('after', examples('shard'))
    .action(shard);
}

async function shard({ json }: JsonOption): Promise<void> {
  const settings = await operatorSettings();
  const { auditIn, localPrincipal } = await import('../audit.js');
  const { pino } = await import('pino');
  const { Mongo } = await import('../../mongo/mongo.js');
  const { shardCollections } = await import('../../mongo/sharding.js');
  // Building an index on a large collection can take hours.
  const mongo = new Mongo(settings.mongodbUrl, pino({ enabled: false }), { socketTimeoutMS: 0 });
  try {
    if (!(await mongo.isRouter())) {
      throw new CliError(
        'CALLBACKD_MONGODB_URL does not name a sharded cluster; give the hosts of its mongos',
        EXIT.usage,
      );
    }
    const items = await auditIn(mongo, settings).record(localPrincipal(), { action: 'database.shard' }, () =>
      shardCollections(mongo),
    );
    if (json) return printJson({ items });
    printTable(
      undefined,
      items.map(({ collection, changed }) => [collection, changed ? 'sharded now' : 'sharded already']),
    );
  } catch (error) {
    throw error instanceof CliError ? error : new CliError(`MongoDB: ${(error as Error).message}`, EXIT.failed);
  } finally {
    await mongo.close();
  }
}
