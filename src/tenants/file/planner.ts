import { isDeepStrictEqual } from 'node:util';
import type { AuditEvent } from '../../domain/access/audit.js';
import type { Addressee } from '../../domain/ports.js';
import type { Registration } from '../../domain/tenant/registration.js';
import { registrationEvent } from '../audit-event.js';
import { InvalidSetting } from '../changes/invalid-setting.js';
import { applyPatch, applyPut, type Merge } from '../changes/merge.js';
import { checkAllowHosts } from '../changes/new-values.js';
import type { Change } from '../changes/schema.js';
import { blankRegistration, nextRevision, type ProfileEditor } from '../profile-editor.js';
import type { Vault } from '../vault.js';
import { type EndpointEntry, type Entry, MERCHANT_FIELDS } from './entry.js';

export interface PlanOptions {
  /** Remove the endpoints that an entry leaves out. */
  prune?: boolean;
  /** Replace or remove what a merchant has set. */
  overwrite?: boolean;
}

export interface Save {
  registration: Registration;
  event: AuditEvent;
}

export interface Fault {
  /** Where in the entry it is. */
  path: string[];
  detail: string;
}

/**
 * The writes that make one tenant as its entry says, in their order. Hosts are allowed before endpoints move to them,
 * and forbidden only after endpoints have left them, or an attempt in between would fail for good.
 */
export interface Plan {
  first: Save[];
  endpoints: Save[];
  removals: Registration[];
  last: Save[];
  /** What differs, from the stored settings to the entry's. */
  differences: (Addressee & { event: AuditEvent })[];
  faults: Fault[];
}

const MERCHANTS = 'was set by the merchant in the portal; export again, or apply with --overwrite';

/** Compares entries with what is stored. It saves nothing. */
export class Planner {
  constructor(
    private readonly editor: ProfileEditor,
    private readonly vault: Vault,
  ) {}

  /** `stored` holds the tenant's own registration and those of its endpoints, including the removed ones. */
  async plan(entry: Entry, stored: Registration[], options: PlanOptions): Promise<Plan> {
    const { tenant, endpoints = {}, ...change } = entry;
    const plan: Plan = { first: [], endpoints: [], removals: [], last: [], differences: [], faults: [] };
    const unlisted = new Map(stored.map((registration) => [registration.endpoint, registration]));
    const old = unlisted.get(undefined);
    unlisted.delete(undefined);

    const own = await collecting(plan, [], () => this.save({ tenant }, old, applyPut, change));
    if (own) plan.differences.push({ tenant, event: own.event });
    // After a fault in the tenant's settings its allowed hosts are unknown, so endpoints are checked without them.
    const target = plan.faults.length > 0 ? undefined : (own?.registration ?? old);

    for (const [endpoint, written] of Object.entries(endpoints)) {
      const before = unlisted.get(endpoint);
      const save = await collecting(plan, ['endpoints', endpoint], () =>
        this.endpointSave({ tenant, endpoint }, before, written, target, options),
      );
      if (save) plan.endpoints.push(save);
      if (save) plan.differences.push({ tenant, endpoint, event: save.event });
    }

    for (const registration of unlisted.values()) {
      const { endpoint = '', removed, setByMerchant } = registration;
      if (removed) continue;
      if (options.prune && !Object.hasOwn(endpoints, endpoint) && (options.overwrite || !setByMerchant?.url)) {
        plan.removals.push(registration);
        const event = registrationEvent('delete', registration, registration, undefined, this.vault);
        plan.differences.push({ tenant, endpoint, event });
      } else if (own && plan.faults.length === 0) {
        const { shown } =
          plan.endpoints.find((save) => save.registration.endpoint === endpoint)?.registration ?? registration;
        await collecting(plan, [], () => checkAllowHosts(old?.shown ?? {}, own.registration.shown, endpoint, shown));
      }
    }

    if (own && plan.faults.length === 0) await this.order(plan, old, own, change);
    return plan;
  }

  private async order(plan: Plan, old: Registration | undefined, own: Save, change: Change): Promise<void> {
    const [from, to] = [old?.shown.allowHosts, own.registration.shown.allowHosts];
    const forbidsSome = to !== undefined && !from?.every((host) => to.includes(host));
    if (!old || old.removed || !forbidsSome || plan.endpoints.length + plan.removals.length === 0) {
      return void plan.first.push(own);
    }
    const tenant = { tenant: old.tenant };
    const widened = from && (await this.save(tenant, old, applyPatch, { allowHosts: [...new Set([...from, ...to])] }));
    if (widened) plan.first.push(widened);
    const last = await this.save(tenant, widened?.registration ?? old, applyPut, change);
    if (last) plan.last.push(last);
  }

  private async endpointSave(
    addressee: Addressee,
    stored: Registration | undefined,
    { managedBy, ...change }: EndpointEntry,
    tenant: Registration | undefined,
    { overwrite }: PlanOptions,
  ): Promise<Save | undefined> {
    const present = stored?.removed ? undefined : stored;
    if (managedBy) {
      const stray = MERCHANT_FIELDS.find((field) => change[field] !== undefined);
      if (stray) throw new InvalidSetting(stray, "is the merchant's to set; leave out either this or managedBy");
      // The merchant has removed it since the export.
      if (!present) return undefined;
      return this.save(addressee, stored, keepingMerchantFields, change, tenant);
    }
    if (change.url === undefined) throw new InvalidSetting('url', 'is required');
    const save = await this.save(addressee, stored, applyPut, change, tenant);
    const replaced = save && present && !overwrite && merchantFieldReplaced(present, save);
    if (replaced) throw new InvalidSetting(replaced, MERCHANTS);
    return save;
  }

  /** Returns undefined if nothing would change. */
  private async save(
    addressee: Addressee,
    stored: Registration | undefined,
    merge: Merge,
    change: Change,
    tenant?: Registration,
  ): Promise<Save | undefined> {
    const now = Date.now();
    const present = stored?.removed ? undefined : stored;
    const old = present ?? blankRegistration(addressee, now);
    const registration = nextRevision(stored, old, await this.editor.edited(old, merge, change, tenant), now);
    const event = registrationEvent(present ? 'update' : 'create', addressee, present, registration, this.vault);
    return present && Object.keys(event.changes ?? {}).length === 0 ? undefined : { registration, event };
  }
}

const keepingMerchantFields: Merge = (old, change, fingerprints) => {
  const kept = MERCHANT_FIELDS.flatMap((field) => (old[field] === undefined ? [] : [[field, old[field]] as const]));
  return { ...applyPut(old, change, fingerprints), ...Object.fromEntries(kept) };
};

function merchantFieldReplaced(
  { setByMerchant: own = {} }: Registration,
  { registration, event }: Save,
): string | undefined {
  const changed = MERCHANT_FIELDS.find(
    (field) => event.changes?.[field] && (own.url || (field === 'auth' && own.auth)),
  );
  return changed ?? (isDeepStrictEqual(own.headers, registration.setByMerchant?.headers) ? undefined : 'headers');
}

/** Adds an `InvalidSetting` to the plan's faults, so that one run reports the faults of every endpoint. */
async function collecting<Result>(
  plan: Plan,
  at: string[],
  work: () => Result | Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InvalidSetting)) throw error;
    plan.faults.push({ path: [...at, ...error.field.split('.')], detail: error.message });
    return undefined;
  }
}
