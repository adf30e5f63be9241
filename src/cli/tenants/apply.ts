import type { AppliedView, Difference } from '../../modules/tenants/tenant-settings.schemas.js';
import type { TenantPage } from '../../modules/tenants/tenants.schemas.js';
import { MAX_ENTRIES_PER_CALL } from '../../tenants/file/limits.js';
import { CliError, EXIT } from '../cli-error.js';
import { Client } from '../client.js';
import type { JsonOption } from '../options.js';
import { pluralize } from '../output/format.js';
import { showDifference, summaryOf } from '../output/tenants.js';
import { printJson, printNote } from '../output/terminal.js';
import { poll } from '../poll.js';
import { type FileEntry, readTenantsFile } from './read-file.js';

/** This keeps a call well within the service's limits on bytes and values. One larger tenant goes by itself. */
const CHARACTERS_PER_CALL = 200_000;
const MAX_FAULTS_SHOWN = 100;
const TRIES = 3;

export interface ApplyOptions extends JsonOption {
  dryRun?: boolean;
  prune?: boolean;
  overwrite?: boolean;
}

/** Has the service check every entry, and only then sends those that differ again, to be saved. */
export async function applyTenants(paths: string[], options: ApplyOptions): Promise<void> {
  const { entries, faults } = await readAll(paths);
  if (entries.length === 0 && faults.length === 0) {
    throw new CliError('There is no tenant in this input; `callbackd tenants export` shows the format.', EXIT.usage);
  }
  const client = await Client.open();
  const planned: Difference[] = [];
  for (const batch of batchesOf(entries)) {
    const reply = await send(client, batch, { ...options, dryRun: true });
    faults.push(...faultsOf(batch, reply));
    for (const difference of reply.differences) planned.push(difference);
  }
  if (faults.length > 0) refuse(faults, 'Nothing was changed.');
  const unlisted = options.prune ? await unlistedTenants(client, entries) : [];

  const shown: Difference['action'][] = [];
  const show = (difference: Difference): void => {
    shown.push(difference.action);
    (options.json ? printJson : showDifference)(difference);
  };
  if (options.dryRun) {
    for (const difference of [...planned, ...unlisted]) show(difference);
    return printNote(`Dry run: ${summaryOf(shown, 'planned')}.`);
  }

  const differing = new Set<unknown>(planned.map(({ tenant }) => tenant));
  try {
    for (const batch of batchesOf(entries.filter(({ tenant }) => differing.has(tenant)))) {
      const reply = await send(client, batch, options);
      if (!reply.applied) refuse(faultsOf(batch, reply), 'The stored settings have changed since the check.');
      for (const difference of reply.differences) show(difference);
    }
    for (const removal of unlisted) {
      await client.call('DELETE', `tenants/${encodeURIComponent(removal.tenant)}`);
      show(removal);
    }
  } catch (error) {
    printNote(`Stopped part-way, with ${pluralize(shown.length, 'change')} confirmed. Applying again makes the rest.`);
    throw error;
  }
  printNote(`Applied: ${summaryOf(shown, 'made')}.`);
}

async function readAll(paths: string[]): Promise<{ entries: FileEntry[]; faults: string[] }> {
  const files = [];
  for (const path of paths) files.push(await readTenantsFile(path));
  const faults = files.flatMap((file) => file.faults);
  const firsts = new Map<unknown, FileEntry>();
  const entries = files
    .flatMap((file) => file.entries)
    .filter((entry) => {
      const first = typeof entry.tenant === 'string' ? firsts.get(entry.tenant) : undefined;
      if (first)
        faults.push(`${entry.locate(['tenant'])}: this tenant is also at ${first.locate(['tenant'])}; keep one`);
      else firsts.set(entry.tenant, entry);
      return !first;
    });
  return { entries, faults };
}

function* batchesOf(entries: FileEntry[]): Generator<FileEntry[]> {
  let batch: FileEntry[] = [];
  let characters = 0;
  for (const entry of entries) {
    characters += entry.json.length;
    if (batch.length === MAX_ENTRIES_PER_CALL || (batch.length > 0 && characters > CHARACTERS_PER_CALL)) {
      yield batch;
      [batch, characters] = [[], entry.json.length];
    }
    batch.push(entry);
  }
  if (batch.length > 0) yield batch;
}

/** A call that saves is safe to repeat, so it is sent again after a short outage, or if it met someone else's change. */
async function send(
  client: Client,
  batch: FileEntry[],
  { dryRun, prune, overwrite }: ApplyOptions,
): Promise<AppliedView> {
  const body = { items: batch.map(({ json }): unknown => JSON.parse(json)), dryRun, prune, overwrite };
  const post = async (): Promise<AppliedView> =>
    (await client.call<AppliedView>('POST', 'tenant-settings', { body })).reply;
  for (let tries = 1; ; tries++) {
    try {
      return await (dryRun ? post() : poll(post));
    } catch (error) {
      if (tries === TRIES || !(error instanceof CliError) || error.exitCode !== EXIT.conflict) throw error;
    }
  }
}

function faultsOf(batch: FileEntry[], { faults }: AppliedView): string[] {
  return faults.map(({ item, path, detail }) => `${batch[item]!.locate(path)}: ${path.join('.') || 'this'} ${detail}`);
}

function refuse(faults: string[], outcome: string): never {
  for (const fault of faults.slice(0, MAX_FAULTS_SHOWN)) printNote(fault);
  const rest = faults.length > MAX_FAULTS_SHOWN ? `, of which the first ${MAX_FAULTS_SHOWN} are shown` : '';
  throw new CliError(`${pluralize(faults.length, 'fault')}${rest}. ${outcome}`, EXIT.usage);
}

async function unlistedTenants(client: Client, entries: FileEntry[]): Promise<Difference[]> {
  const listed = new Set(entries.map(({ tenant }) => tenant));
  const removals: Difference[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page: TenantPage = await client.get('tenants', { limit: 1000, cursor });
    for (const { id } of page.items)
      if (!listed.has(id)) removals.push({ action: 'delete', tenant: id, endpoint: null, changes: {} });
    cursor = page.next;
  }
  return removals;
}
