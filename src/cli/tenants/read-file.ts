import { Composer, type Document, isScalar, isSeq, LineCounter, Parser, type ScalarTag, visit } from 'yaml';
import { offsetIn } from '../../config/yaml-file.js';
import { CliError, EXIT } from '../cli-error.js';
import { bytesOf, STANDARD_INPUT } from '../send/input-file.js';

const MAX_FILE_BYTES = 256 * 1024 * 1024;

/** Only `null` written out removes a setting. In plain YAML, a line that was left unfinished would remove it too. */
const NULL: ScalarTag = {
  tag: 'tag:yaml.org,2002:null',
  default: true,
  test: /^(?:null|Null|NULL|~)$/,
  resolve: () => null,
};
/** All else is read as text, so that the tenant 007 and the header value 1.10 stay as they are written. */
const AS_WRITTEN = { schema: 'failsafe' as const, customTags: [NULL], merge: true, prettyErrors: false };

/** One tenant with its endpoints, as the file has it. The service validates it. */
export interface FileEntry {
  tenant: unknown;
  json: string;
  /** Returns `FILE:LINE` for a field of the entry. */
  locate(path: string[]): string;
}

export interface TenantsFile {
  entries: FileEntry[];
  /** Where the file is not YAML, each with its place. */
  faults: string[];
}

interface Fault {
  offset: number;
  problem: string;
}

export async function readTenantsFile(path: string): Promise<TenantsFile> {
  const name = path === STANDARD_INPUT ? 'standard input' : path;
  const text = new TextDecoder().decode(await bytesOf(path, MAX_FILE_BYTES));
  if (/[\0\ufffd]/.test(text)) throw new CliError(`${name} is not UTF-8 text; save it as UTF-8.`, EXIT.usage);
  return parseTenants(text, name);
}

/**
 * Reads one YAML document at a time and keeps only its JSON, since the syntax trees of 100,000 tenants take gigabytes.
 * A document is parsed again if a fault has to be located in it.
 */
export function parseTenants(written: string, name: string): TenantsFile {
  // Text that is copied from a web page may hold no-break spaces.
  const text = written.replaceAll(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const lines = new LineCounter();
  const placeOf = (offset: number): string => `${name}:${lines.linePos(offset).line}`;
  const locator = (start: number, end: number, prefix: number[]) => (path: string[]) => {
    const [document] = documentsIn(text.slice(start, end));
    return placeOf(start + offsetIn(document!, [...prefix, ...path]));
  };

  const file: TenantsFile = { entries: [], faults: [] };
  for (const document of documentsIn(text, lines)) {
    const fault = syntaxFaultOf(document) ?? valueFaultOf(document);
    if (fault) {
      file.faults.push(`${placeOf(fault.offset)}: ${fault.problem}`);
      continue;
    }
    const [start, , end] = document.range;
    const isList = isSeq(document.contents);
    for (const [index, entry] of entriesIn(document, placeOf(start)).entries()) {
      const locate = locator(lineStart(text, document.contents!.range[0]), end, isList ? [index] : []);
      file.entries.push({ ...entry, locate });
    }
  }
  return file;
}

function documentsIn(text: string, lines?: LineCounter): Generator<Document.Parsed> {
  return new Composer(AS_WRITTEN).compose(new Parser(lines?.addNewLine).parse(text));
}

function lineStart(text: string, offset: number): number {
  return text.lastIndexOf('\n', offset) + 1;
}

function syntaxFaultOf({ errors, warnings }: Document.Parsed): Fault | undefined {
  const [error] = [...errors, ...warnings];
  if (!error) return undefined;
  // The rest of the parser's message quotes the text, which may be a secret.
  const [message] = error.message.split(/:(?= \S)|"| \\/);
  const advice = error.code === 'DUPLICATE_KEY' ? '; if another tenant starts here, put a line of --- before it' : '';
  return { offset: error.pos[0], problem: `this is not YAML: ${message}${advice}` };
}

/** Finds a value that YAML reads as something other than text, as it does a password that starts with `*` or `#`. */
function valueFaultOf(document: Document.Parsed): Fault | undefined {
  let fault: Fault | undefined;
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      fault ??= {
        offset: alias.range![0],
        problem: 'a value that starts with * needs quotes, as in "***" or "*.shop.example"',
      };
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !(value === null || (isScalar(value) && value.type === 'PLAIN' && value.source === '')))
        return;
      fault ??= {
        offset: key.range![0],
        problem: 'a value is missing; write one, in quotes if it starts with a sign, or null to remove the setting',
      };
    },
  });
  return fault;
}

/** A document is one entry, a list of them, or empty. Aliases that expand without bound make this throw. */
function entriesIn(document: Document.Parsed, place: string): Omit<FileEntry, 'locate'>[] {
  try {
    const values = [document.toJS() || []].flat() as ({ tenant?: unknown } | null)[];
    return values.map((value) => ({ tenant: value?.tenant, json: JSON.stringify(value) }));
  } catch (error) {
    throw new CliError(`${place}: this is not YAML: ${(error as Error).message.split('\n')[0]}`, EXIT.usage);
  }
}
