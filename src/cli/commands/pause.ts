import { type Command, Option } from 'commander';
import type { PauseView } from '../../modules/pause/pause.schemas.js';
import { CliError, EXIT } from '../cli-error.js';
import { Client } from '../client.js';
import { examples, type JsonOption, nonEmpty, operatorCommand } from '../options.js';
import { print, printJson } from '../output/terminal.js';

interface Options extends JsonOption {
  all?: boolean;
  tenant?: string;
  endpoint?: string;
}
type Verb = 'pause' | 'resume';

export function pauseCommand(): Command {
  return command(
    'pause',
    'stop sending, to everyone or to one tenant',
    'Stops sending within 2 s. Callbacks wait and spend no attempt; records are still read, and commands applied.',
  );
}

export function resumeCommand(): Command {
  return command(
    'resume',
    'end a pause, and send what has waited',
    'Ends a pause, or enables a disabled endpoint again. Each pause is ended by itself: ' +
      'after --all, a tenant that has a pause of its own stays paused.',
  );
}

function command(verb: Verb, summary: string, description: string): Command {
  return operatorCommand(verb, summary, description)
    .addOption(new Option('--all', 'everything, unregistered tenants too').conflicts(['tenant', 'endpoint']))
    .option('--tenant <name>', 'one tenant', nonEmpty)
    .option('--endpoint <name>', 'with --tenant: one of its endpoints', nonEmpty)
    .addHelpText('after', examples(`${verb} --all`, `${verb} --tenant shop-42`))
    .action(async (options: Options) => {
      const { all, tenant } = options;
      if (!all && tenant === undefined) throw new CliError(`Say what to ${verb}: --all, or --tenant NAME.`, EXIT.usage);
      const client = await Client.open();
      await (tenant === undefined ? changeAll(client, verb, options) : changeOne(client, verb, { ...options, tenant }));
    });
}

async function changeAll(client: Client, verb: Verb, { json }: Options): Promise<void> {
  const { reply } = await client.call<PauseView>('POST', verb);
  if (json) return printJson(reply);
  print(reply.paused ? describePause(reply) : 'Sending has resumed.');
}

async function changeOne(client: Client, verb: Verb, options: Options & { tenant: string }): Promise<void> {
  const { tenant, endpoint, json } = options;
  const tenantPath = `tenants/${encodeURIComponent(tenant)}`;
  const path = endpoint === undefined ? tenantPath : `${tenantPath}/endpoints/${encodeURIComponent(endpoint)}`;
  const { reply } = await client.call<object>('POST', `${path}/${verb}`);
  if (json) return printJson(reply);
  print(`${verb === 'pause' ? 'Paused' : 'Resumed'} ${endpoint === undefined ? '' : `${endpoint} of `}${tenant}.`);
  if (verb === 'pause') return;

  const everything = await client.get<PauseView>('pause');
  if (everything.paused) print(`Nothing is sent yet. ${describePause(everything)}`, 'yellow');
  if (endpoint !== undefined && (await client.get<{ paused: boolean }>(tenantPath)).paused) {
    print(`Nothing is sent yet: ${tenant} itself is paused.`, 'yellow');
  }
}

export function describePause({ since, by }: PauseView): string {
  return `All sending is paused, by ${by} since ${since}. \`callbackd resume --all\` ends that.`;
}
