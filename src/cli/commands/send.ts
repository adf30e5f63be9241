import { isUtf8 } from 'node:buffer';
import type { Command } from 'commander';
import { MAX_RECORD_BYTES } from '../../domain/callback/limits.js';
import { Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { examples, nonEmpty, type JsonOption, operatorCommand } from '../options.js';
import { bytesOf, STANDARD_INPUT } from '../send/input-file.js';
import { givenFlags, type RequestOptions, requestOptions } from '../send/request-options.js';

interface Options extends RequestOptions, JsonOption {
  file?: string;
  wait?: boolean;
}

export function sendCommand(): Command {
  const command = operatorCommand(
    'send',
    'send a callback, or a file of them',
    'Sends one request that flags describe, or those in a file or on standard input: JSON lines, a JSON array, or ' +
      'one object. It returns once Kafka has them. A request that is refused stops no other.',
  )
    .argument('[url|file]', 'short for --url if it has "://", and else for --file', nonEmpty)
    .option('-f, --file <path>', 'read requests from here; - is standard input', nonEmpty)
    .option('-w, --wait', 'show its attempts until it ends; exit 1 unless it is delivered');
  for (const option of requestOptions()) command.addOption(option.helpGroup('The request:'));
  return command
    .addHelpText(
      'after',
      examples(
        `send https://shop.example/notify --id pay-1001 -t shop-42 --body '{"order":1001}' --wait`,
        'send --endpoint main -t shop-42 --type payment.succeeded --body-file notice.json --delay 5m',
        'send requests.jsonl',
        'send < requests.jsonl',
      ),
    )
    .action(send);
}

async function send(argument: string | undefined, _: Options, command: Command): Promise<void> {
  if (argument !== undefined) {
    const name = argument.includes('://') ? 'url' : 'file';
    if (command.getOptionValue(name)) throw new CliError(`--${name} and an argument are both given.`, EXIT.usage);
    command.setOptionValue(name, argument);
  }
  const { json, wait, file, ...fields } = command.opts<Options>();
  const [flag] = givenFlags(command);
  if (flag && file) {
    const hint = 'A URL starts with https://, and a body in a file is --body-file.';
    throw new CliError(`${flag} can't go with a file of requests (${file}). ${hint}`, EXIT.usage);
  }
  if (flag && !fields.url && !fields.endpoint) {
    throw new CliError(`${flag} describes one request, which needs --url or --endpoint too.`, EXIT.usage);
  }
  if (!flag && !file && process.stdin.isTTY) command.help({ error: true });

  // These modules load the request's schema, which would slow down the start of every other command.
  const { onlyRequestIn, sendOne, showReceipt } = await import('../send/one.js');
  const { FileSender } = await import('../send/file.js');
  const client = await Client.open();
  const path = file ?? STANDARD_INPUT;
  if (flag) await sendOne(client, await requestOf(fields), { json, wait });
  else if (wait) await sendOne(client, await onlyRequestIn(path), { json, wait });
  else await new FileSender(client, (receipt) => showReceipt(receipt, json)).sendAll(path);
}

async function requestOf({ header, bodyFile, ...fields }: RequestOptions): Promise<Buffer> {
  const bytes = bodyFile === undefined ? undefined : await bytesOf(bodyFile, MAX_RECORD_BYTES);
  // Text takes up less of the record's limit than base64 does.
  const body = bytes && (isUtf8(bytes) ? { body: bytes.toString() } : { bodyBase64: bytes.toString('base64') });
  return Buffer.from(JSON.stringify({ ...fields, headers: header, ...body }));
}
