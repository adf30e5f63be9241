import { isUtf8 } from 'node:buffer';
import { Command } from 'commander';
import type { PassReason } from '../../contract/sources/source.js';
import { EVERY_ENDPOINT } from '../../domain/callback/ids.js';
import type { Request } from '../../domain/callback/request.js';
import { maskUrl } from '../../domain/secrets/mask.js';
import type { Checked } from '../../kafka/sources/last-records.js';
import { CliError, EXIT } from '../cli-error.js';
import { examples, type JsonOption, operatorCommand, positiveInteger } from '../options.js';
import { pluralize } from '../output/format.js';
import { printFields } from '../output/table.js';
import { print, printJson } from '../output/terminal.js';
import { operatorConfig } from '../settings.js';

/** They are all held in memory. */
const MAX_RECORDS = 10_000;
const SHOWN_BODY_LENGTH = 300;

const WHY_PASSED_OVER: Record<PassReason, string> = {
  unwanted_type: 'its type is not in `types`',
  tombstone: 'it is a tombstone',
  before_start: 'it is dated before `from`',
};

export function sourcesCommand(): Command {
  const check = operatorCommand(
    'check',
    "show the requests that a source's last records would become",
    "Reads the last records of a source's topic, and shows the request that each would become, or why not. It sends " +
      "and commits nothing. Run it with the service's own settings and callbackd.yaml. Exits 1 if one would be rejected.",
  )
    .argument('<name>', 'a source in callbackd.yaml')
    .option('--last <count>', 'how many records to read', positiveInteger, 10)
    .addHelpText('after', examples('sources check payments', 'sources check payments --last 1000 --json'))
    .exitOverride()
    .action(checkSource);
  return new Command('sources')
    .summary('try the sources in callbackd.yaml')
    .description('A source turns the events of a topic that exists already into requests.')
    .addCommand(check);
}

async function checkSource(name: string, { last, json }: JsonOption & { last: number }): Promise<void> {
  if (last > MAX_RECORDS)
    throw new CliError(`--last is over the limit of ${MAX_RECORDS}; write that or less`, EXIT.usage);
  const { settings, sources } = await operatorConfig();
  const source = sources.find((each) => each.name === name);
  if (!source) {
    const advice =
      sources.length > 0
        ? `write one of ${sources.map((each) => each.name).join(', ')}`
        : 'write it under `sources` in callbackd.yaml, or name that file in CALLBACKD_CONFIG';
    throw new CliError(`There is no source ${JSON.stringify(name)}; ${advice}`, EXIT.usage);
  }
  const { checkLastRecords } = await import('../../kafka/sources/last-records.js');
  const checked = await checkLastRecords(settings, source, last).catch((error: Error) => {
    throw new CliError(`The source ${name} can't be read: ${error.message}`, EXIT.unavailable);
  });

  const countOf = (result: string): number => checked.filter(({ mapped }) => mapped.result === result).length;
  const [relayed, rejected] = [countOf('relayed'), countOf('rejected')];
  if (rejected > 0) process.exitCode = EXIT.failed;
  if (json) return printJson({ ok: rejected === 0, source: name, topic: source.topic, items: checked.map(itemOf) });
  if (checked.length === 0) return print(`${source.topic} has no records yet.`);

  checked.forEach(show);
  const passed = checked.length - relayed - rejected;
  print(
    `Of the last ${pluralize(checked.length, 'record')} of ${source.topic}, ${relayed} would be sent, ` +
      `${rejected} rejected and ${passed} passed over. Nothing was sent or committed.`,
  );
  if (passed === last) print('To look further back, raise --last.');
}

function itemOf({ record: { partition, offset, timestamp }, mapped }: Checked): object {
  return {
    partition,
    offset,
    timestamp: new Date(timestamp).toJSON(),
    result: mapped.result,
    request: mapped.result === 'relayed' ? requestView(mapped.request) : undefined,
    rejection: mapped.result === 'rejected' ? mapped.rejection : undefined,
  };
}

/** The request as a producer would write it, without the credentials in its URL. */
function requestView({
  body,
  url,
  ...fields
}: Request): Omit<Request, 'body'> & { body?: string; bodyBase64?: string } {
  const content = body && (isUtf8(body) ? { body: body.toString() } : { bodyBase64: body.toString('base64') });
  return { ...fields, url: url && maskUrl(url), ...content };
}

function show({ record, mapped }: Checked): void {
  const place = `Partition ${record.partition}, offset ${record.offset}`;
  if (mapped.result === 'relayed') {
    print(`${place} would be sent:`, 'green');
    const { body, bodyBase64, endpoint, ...fields } = requestView(mapped.request);
    printFields([
      ...(Object.entries(fields) as [string, string | undefined][]),
      ['endpoint', endpoint === EVERY_ENDPOINT ? "* (each of the tenant's endpoints that subscribes)" : endpoint],
      ['body', shortened(body)],
      ['bodyBase64', shortened(bodyBase64)],
    ]);
  } else if (mapped.result === 'rejected') {
    print(`${place} would be rejected as ${mapped.rejection.reason}: ${mapped.rejection.message}`, 'red');
  } else print(`${place} would be passed over: ${WHY_PASSED_OVER[mapped.result]}`, 'dim');
  print();
}

function shortened(text: string | undefined): string | undefined {
  return text && text.length > SHOWN_BODY_LENGTH ? `${text.slice(0, SHOWN_BODY_LENGTH)}… (--json has it all)` : text;
}
