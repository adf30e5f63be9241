import { Command, InvalidArgumentError, Option } from 'commander';
import { ROLES } from '../../domain/access/principal.js';
import { DAY, parseDuration } from '../../domain/text/duration.js';
import type { StoredKeyView } from '../../modules/access/access.schemas.js';
import { CliError, EXIT } from '../cli-error.js';
import { type Keys, openKeys } from '../keys/keys.js';
import { examples, type JsonOption, nonEmpty, operatorCommand } from '../options.js';
import { formatTime, fromNow } from '../output/format.js';
import { printTable } from '../output/table.js';
import { print, printJson, printNote } from '../output/terminal.js';

export function keysCommand(): Command {
  const create = operatorCommand(
    'create',
    'make a key, and print it this once',
    'Makes a key, and prints it this once.',
  )
    .argument('<name>', 'the person or program that will use it', nonEmpty)
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLES).makeOptionMandatory())
    .option('--expires <when>', 'a duration such as 90d, or a date or time; without it, never', expiry)
    .action(createKey);
  const list = operatorCommand('list', 'list the keys, with their last use', 'Lists the stored keys.').action(listKeys);
  const revoke = operatorCommand('revoke', 'revoke a key', 'Revokes a key on every instance, within 2 s.')
    .argument('<key>', "the key's id, or its name if no other key has it", nonEmpty)
    .action(revokeKey);

  const command = new Command('keys')
    .summary('create, list and revoke API keys')
    .description(
      'Manages the stored API keys, with an admin key. If no API key is set and CALLBACKD_MONGODB_URL is, it works on ' +
        'MongoDB directly, which is how to make the first key.',
    )
    .addHelpText(
      'after',
      examples(
        'keys create ann@platform.example --role admin --expires 90d',
        'keys create checkout --role send',
        'keys list',
        'keys revoke checkout',
      ),
    );
  for (const each of [create, list, revoke]) command.addCommand(each.exitOverride());
  return command;
}

function expiry(text: string): string {
  // A bare number could be days as well as a time in epoch seconds.
  if (/^\d{0,9}$/.test(text)) throw new InvalidArgumentError('Write a duration with its unit, such as 90d, or a date.');
  const ms = /[a-y]$/i.test(text) ? parseDuration(text) : undefined;
  return ms === undefined || ms > 36_500 * DAY ? text : new Date(Date.now() + ms).toISOString();
}

async function createKey(name: string, options: JsonOption & { role: string; expires?: string }): Promise<void> {
  const created = await (await openKeys()).create({ name, role: options.role, expiresAt: options.expires });
  if (options.json) return printJson(created);
  // Standard output has only the key, so that a script can capture it.
  print(created.key);
  const expires = created.expiresAt ? `expires at ${formatTime(created.expiresAt)}` : 'does not expire';
  printNote(`${created.id} has the role ${created.role}, and ${expires}. Keep the key now: it can't be shown again.`);
}

async function listKeys({ json }: JsonOption): Promise<void> {
  const items = await (await openKeys()).list();
  if (json) return printJson({ items });
  if (items.length === 0) return printNote('No key is stored.');
  const when = (at: string | null): string => (at ? fromNow(at) : 'never');
  printTable(
    ['ID', 'NAME', 'ROLE', 'LAST USED', 'EXPIRES', 'CREATED BY'],
    items.map((key) => [key.id, key.name, key.role, when(key.lastUsedAt), when(key.expiresAt), key.createdBy]),
  );
}

async function revokeKey(idOrName: string, { json }: JsonOption): Promise<void> {
  const keys = await openKeys();
  const key = await onlyKey(keys, idOrName);
  await keys.revoke(key.id);
  if (json) printJson(key);
  else print(`${key.id}, the key of ${key.name}, is revoked`);
}

async function onlyKey(keys: Keys, idOrName: string): Promise<StoredKeyView> {
  const found = (await keys.list()).filter(({ id, name }) => id === idOrName || name === idOrName);
  const [key, another] = found;
  if (!key) throw new CliError('No key has this id or name; `callbackd keys list` shows them.', EXIT.notFound);
  if (another)
    throw new CliError(`Several keys have this name; give one of ${found.map(({ id }) => id).join(', ')}.`, EXIT.usage);
  return key;
}
