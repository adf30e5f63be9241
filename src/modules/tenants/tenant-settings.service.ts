import { setImmediate } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../api/problem.js';
import { issuesOf } from '../../api/validation.interceptor.js';
import type { Principal } from '../../domain/access/principal.js';
import type { Policies } from '../../domain/policy/policy.js';
import type { Registration } from '../../domain/tenant/registration.js';
import { quote } from '../../domain/text/quote.js';
import { MongoBacklogs } from '../../mongo/collections/backlogs.js';
import { TenantStore } from '../../mongo/tenants/store.js';
import { etagOf } from '../../tenants/changes/precondition.js';
import { type Entry, entryOf, entrySchema } from '../../tenants/file/entry.js';
import { type Plan, Planner, type Save } from '../../tenants/file/planner.js';
import { ProfileEditor } from '../../tenants/profile-editor.js';
import { Vault } from '../../tenants/vault.js';
import { AuditService } from '../audit/audit.service.js';
import { POLICIES } from '../infrastructure/config.module.js';
import type { AppliedView, ApplyBody, Difference, ExportQuery, SettingsPage } from './tenant-settings.schemas.js';
import { TenantsService } from './tenants.service.js';

/** Exports and applies the settings of many tenants at once, for `callbackd tenants`. */
@Injectable()
export class TenantSettingsService {
  private readonly planner: Planner;

  constructor(
    @Inject(TenantStore) private readonly store: TenantStore,
    @Inject(TenantsService) private readonly tenants: TenantsService,
    @Inject(MongoBacklogs) private readonly backlogs: MongoBacklogs,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(Vault) vault: Vault,
    @Inject(POLICIES) policies: Policies,
  ) {
    this.planner = new Planner(new ProfileEditor(vault, policies), vault);
  }

  async export({ tenant, ...paging }: ExportQuery): Promise<SettingsPage> {
    const { items, next } =
      tenant === undefined
        ? await this.store.tenants(paging)
        : { items: [await this.tenants.get({ tenant })], next: null };
    const stored = await this.store.loadWithEndpoints(items.map((item) => item.tenant));
    const isEndpoint = ({ endpoint, removed }: Registration): boolean => endpoint !== undefined && !removed;
    return { items: items.map((item) => entryOf(item, stored.get(item.tenant)!.filter(isEndpoint))), next };
  }

  async apply(principal: Principal, { items, dryRun, ...options }: ApplyBody): Promise<AppliedView> {
    const faults: AppliedView['faults'] = [];
    const entries = new Map<string, { item: number; entry: Entry }>();
    for (const [item, written] of items.entries()) {
      // The instance may be delivering too, so each tenant's work is a task of its own.
      await setImmediate();
      const { data: entry, issues } = issuesOf(entrySchema, written);
      faults.push(...issues.map((issue) => ({ item, ...issue })));
      if (entry && entries.has(entry.tenant)) faults.push({ item, path: ['tenant'], detail: 'is given twice' });
      else if (entry) entries.set(entry.tenant, { item, entry });
    }

    const stored = await this.store.loadWithEndpoints([...entries.keys()]);
    const plans = new Map<string, Plan>();
    for (const [tenant, { item, entry }] of entries) {
      await setImmediate();
      const plan = await this.planner.plan(entry, stored.get(tenant)!, options);
      faults.push(...plan.faults.map((fault) => ({ item, ...fault })));
      if (plan.differences.length > 0) plans.set(tenant, plan);
    }

    const applied = !dryRun && faults.length === 0;
    if (applied && plans.size > 0) await this.write(principal, plans);
    const differences = [...plans.values()].flatMap((plan) => plan.differences.map(differenceOf));
    return { applied, differences, faults: faults.toSorted((a, b) => a.item - b.item) };
  }

  /** A tenant that someone else has changed since it was read is left at the step that it has reached. */
  private async write(principal: Principal, plans: Map<string, Plan>): Promise<void> {
    const overtaken = new Set<string>();
    const remaining = (): Plan[] => [...plans].flatMap(([tenant, plan]) => (overtaken.has(tenant) ? [] : plan));
    const saveAll = async (saves: Save[]): Promise<void> => {
      if (saves.length === 0) return;
      const registrations = saves.map(({ registration }) => registration);
      const events = saves.map(({ event }) => event);
      const saved = await this.audit.recordEach(principal, events, () => this.store.saveEach(registrations));
      for (const [index, { tenant }] of registrations.entries()) if (!saved[index]) overtaken.add(tenant);
    };

    await saveAll(remaining().flatMap(({ first }) => first));
    await saveAll(remaining().flatMap(({ endpoints }) => endpoints));
    for (const removal of remaining().flatMap(({ removals }) => removals)) {
      await this.tenants.remove(principal, removal, { 'if-match': etagOf(removal) }).catch((error: unknown) => {
        if (!(error instanceof Problem) || error.status >= 500) throw error;
        overtaken.add(removal.tenant);
      });
    }
    await saveAll(remaining().flatMap(({ last }) => last));
    await this.backlogs.makeDue(...plans.keys());

    const [tenant] = overtaken;
    if (tenant !== undefined)
      throw new Problem(409, `Someone else changed tenant ${quote(tenant)} meanwhile; apply again`);
  }
}

function differenceOf({ tenant, endpoint, event }: Plan['differences'][number]): Difference {
  // A file has no say in the pause, which is listed for whatever is created or removed.
  const { paused: _, ...changes } = event.changes ?? {};
  return { action: event.action.split('.')[1] as Difference['action'], tenant, endpoint: endpoint ?? null, changes };
}
