import { type Command, InvalidArgumentError, Option } from 'commander';
import { positiveInteger, nonEmpty } from '../options.js';

type Pairs = Record<string, string>;

/** All but the last two options have the names of the request's fields. */
export interface RequestOptions {
  url?: string;
  endpoint?: string;
  id?: string;
  tenant?: string;
  body?: string;
  header?: Pairs;
  bodyFile?: string;
}

/** The flags that describe one request. */
export function requestOptions(): Option[] {
  const text = (flags: string, description: string): Option => new Option(flags, description).argParser(nonEmpty);
  return [
    text('--url <url>', "the receiver's address"),
    text('--endpoint <name>', "a registered endpoint, or '*' for all that subscribe to the type").conflicts('url'),
    text('--id <id>', 'unique within the tenant; without it, one is made up'),
    text('-t, --tenant <tenant>', 'the merchant (default: default)'),
    text('-r, --reference <reference>', 'the order number'),
    text('--type <type>', 'the kind of event'),
    text('-X, --method <method>', 'the HTTP method (default: POST)'),
    new Option('-H, --header <name:value>', 'a header; may be repeated').argParser(pairsAt(':')),
    text('--content-type <type>', 'of the body (default: application/json)'),
    new Option('-d, --body <text>', 'the body, sent as written'),
    text('--body-file <path>', "a file's bytes as the body; - is standard input").conflicts('body'),
    new Option('--form <name=value>', 'a form field; may be repeated')
      .argParser(pairsAt('='))
      .conflicts(['body', 'bodyFile']),
    text('--policy <name>', 'how to retry, and what counts as an acknowledgement'),
    new Option('--ladder <steps>', 'the waits between attempts, such as 5s,30s,2m').argParser(steps),
    new Option('--max-attempts <count>', 'how many attempts at most').argParser(positiveInteger),
    text('--timeout <duration>', 'for each attempt'),
    text('--deliver-at <time>', 'when it is first due, such as 2026-03-01T10:00:00+08:00'),
    text('--delay <duration>', 'added to --deliver-at, or else to now'),
    text('--expires-at <time>', 'no attempt starts after it'),
    text('--ordering-key <key>', 'callbacks with this key go one at a time, in order'),
    new Option('--metadata <name=value>', 'returned in the outcome; may be repeated').argParser(pairsAt('=')),
  ];
}

/** Returns the flags of `requestOptions` that were given. */
export function givenFlags(command: Command): string[] {
  return requestOptions().flatMap((option) =>
    command.getOptionValue(option.attributeName()) === undefined ? [] : (option.long ?? []),
  );
}

function steps(text: string): string[] {
  return nonEmpty(text)
    .split(/[\s,]+/)
    .filter(Boolean);
}

function pairsAt(separator: ':' | '='): (text: string, before?: Pairs) => Pairs {
  return (text, before = {}) => {
    const at = text.indexOf(separator);
    if (at < 1) throw new InvalidArgumentError(`Write a name, then "${separator}", then the value.`);
    const [name, value] = [text.slice(0, at).trim(), text.slice(at + 1)];
    if (Object.hasOwn(before, name)) throw new InvalidArgumentError(`${name} is given twice; keep one.`);
    return { ...before, [name]: separator === ':' ? value.trim() : value };
  };
}
