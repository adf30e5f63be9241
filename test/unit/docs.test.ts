import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { outcomeSchema } from '../../src/domain/callback/outcome.js';
import { healthEventSchema } from '../../src/domain/destination/health-event.js';
import { readJson } from '../../src/contract/read.js';
import { loadConfigFile } from '../../src/config/config-file.js';
import { settingsSchema } from '../../src/config/settings-schema.js';
import { variableOf } from '../../src/config/settings.js';
import { readPage } from '../support/markdown.js';
import { scratchFolder } from '../support/scratch.js';

const pagesIn = (folder: string) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));
const PAGES = ['.', 'docs', 'examples', 'bench'].flatMap(pagesIn);
const SCRIPTS = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).scripts);
const VARIABLES = Object.keys(settingsSchema.shape).map(variableOf);

/** A code block holds either one JSON value, or one on each line. */
function samplesIn(block: string): string[] {
  return block.split('\n').every((line) => /^\{.*\}$/.test(line)) ? block.split('\n') : [block];
}

function faultsOf(sample: string): unknown[] {
  const value = JSON.parse(sample);
  if ('eventId' in value) {
    const { error } = ('failingSince' in value ? healthEventSchema : outcomeSchema)
      .strict()
      .safeParse(value, { reportInput: true });
    return error?.issues.filter(({ input }) => !String(input).includes('…')) ?? [];
  }
  const isRequest = ('url' in value || 'endpoint' in value) && ['id', 'body', 'form'].some((name) => name in value);
  if ('status' in value || !(isRequest || 'action' in value)) return [];
  const input = readJson(Buffer.from(sample), { defaultId: () => 'sample' });
  if (input.kind === 'rejection') return [input.rejection.message];
  return input.kind === 'request' ? (input.request.unknownFields ?? []) : [];
}

function isBroken(link: string, from: string): boolean {
  if (/^\w+:/.test(link)) return false;
  const [file, anchor] = decodeURI(link).split('#');
  const target = file ? join(dirname(from), file) : from;
  return !existsSync(target) || (anchor !== undefined && !readPage(target).anchors.includes(anchor));
}

describe.each(PAGES)('%s', (path) => {
  const page = readPage(path);
  const named = (pattern: RegExp) => [...page.text.matchAll(pattern)].map(([, name]) => name);

  it('links only to files and headings that exist', () => {
    expect(page.links.filter((link) => isBroken(link, path))).toEqual([]);
  });

  // The page of settings is generated, and shows a misspelling on purpose.
  it.skipIf(path === 'docs/settings.md')('names only settings and npm scripts that exist', () => {
    const settings = named(/\b(CALLBACKD_[A-Z_]*?[A-Z])(?:_FILE)?\b/g);
    expect(settings.filter((name) => !VARIABLES.includes(name) && !VARIABLES.includes(`${name}_FILE`))).toEqual([]);
    expect(named(/npm run (?:-s )?(\w[\w:-]*\w)/g).filter((name) => !SCRIPTS.includes(name))).toEqual([]);
  });

  it.each(page.blocks('json', 'jsonl').flatMap(samplesIn))('has valid JSON in sample %$', (sample) => {
    expect(faultsOf(sample), sample).toEqual([]);
  });

  it.each(page.blocks('yaml', 'yml'))('has valid YAML in sample %$', (sample) => {
    expect([...parseAllDocuments(sample)].flatMap(({ errors }) => errors)).toEqual([]);
    if (!/^(?:policies|sources):/m.test(sample)) return;
    const file = join(scratchFolder(), 'callbackd.yaml');
    writeFileSync(file, sample);
    expect(() => loadConfigFile(file)).not.toThrow();
  });
});

it('lists every page of docs/ in the README', () => {
  const linked = readPage('README.md').links.map((link) => link.split('#')[0]);
  expect(pagesIn('docs').filter((path) => !linked.includes(path))).toEqual([]);
});
