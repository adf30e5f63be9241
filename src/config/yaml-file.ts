import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { messageOf } from '../contract/fields/field-error.js';
import { normalizeName } from '../domain/text/spelling.js';
import { SettingsError } from './settings-error.js';
import { readTextFile } from './text-file.js';

/** A YAML file that a person wrote. Each of its faults is thrown as a `SettingsError` that names the line. */
export class YamlFile {
  readonly document: Document;
  private readonly lineCounter = new LineCounter();

  constructor(private readonly file: string) {
    // Text that is copied from a web page may hold no-break spaces.
    const yaml = readTextFile(file).replaceAll(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
    this.document = parseDocument(yaml, { lineCounter: this.lineCounter, prettyErrors: false, merge: true });
    const [malformed] = this.document.errors;
    if (malformed) throw new SettingsError([this.at(malformed.pos[0], `this is not YAML: ${malformed.message}`)]);
  }

  parse<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    let written: unknown;
    try {
      written = this.document.toJS() ?? {};
    } catch (error) {
      throw new SettingsError([`${this.file}: this is not YAML: ${(error as Error).message}`]);
    }
    const { data, error } = schema.safeParse(written, { reportInput: true });
    if (error) throw new SettingsError(error.issues.map((it) => this.at(this.offsetOf(it.path), messageOf(it))));
    return data;
  }

  /** The error for a fault that the schema can't find. `problem` follows the path in the message. */
  faultAt(path: string[], problem: string): SettingsError {
    return new SettingsError([this.at(this.offsetOf(path), `${path.join('.')} ${problem}`)]);
  }

  /** Returns where in the file the value at `path` is written, or else its nearest parent. */
  offsetOf(path: PropertyKey[]): number {
    return offsetIn(this.document, path);
  }

  private at(offset: number, problem: string): string {
    return `${this.file}:${this.lineCounter.linePos(offset).line}: ${problem}`;
  }
}

export function offsetIn(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const isStep = ({ key }: { key: unknown }): boolean =>
      isScalar(key) && normalizeName(String(key.value)) === normalizeName(String(step));
    const pair = isMap(node) ? node.items.find(isStep) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}
