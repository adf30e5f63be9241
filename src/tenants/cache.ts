import { subscribes } from '../domain/tenant/subscription.js';
import type { Accepted } from '../domain/callback/callback.js';
import type { PauseState } from '../domain/destination/disablement.js';
import type { Addressee, Directory, GlobalPause } from '../domain/ports.js';
import type { Registration } from '../domain/tenant/registration.js';
import { precedesRemoval, type Removal } from '../domain/tenant/removal.js';
import type { Request } from '../domain/callback/request.js';
import type { HttpRoute } from '../http/route.js';
import { rerouted, routeTo } from './routes.js';
import { type RouteSettings, routeSettingsOf, UNREGISTERED } from './route-settings.js';
import type { Vault } from './vault.js';

interface Tenant {
  registration?: Registration;
  settings?: RouteSettings;
  endpoints?: Map<string, { registration: Registration; route?: HttpRoute }>;
}

/** Holds every tenant and endpoint in memory. Secrets are decrypted when they are first needed. */
export class TenantCache implements Omit<Directory<HttpRoute>, 'catchUp' | 'settleRemoval'> {
  globalPause: GlobalPause | undefined;
  private readonly tenants = new Map<string, Tenant>();
  private readonly removals = new Map<string, Removal>();
  private readonly unsettled = new Map<string, Removal>();

  constructor(protected readonly vault: Vault) {}

  apply(registration: Registration): void {
    const { endpoint, revision, removed, removal } = registration;
    const tenant = this.tenants.get(registration.tenant) ?? {};
    if (this.registrationOf(registration)?.revision === revision) return;

    if (removal) {
      this.removals.set(registration.tenant, removal);
      if (removal.isSettled) this.unsettled.delete(registration.tenant);
      else this.unsettled.set(registration.tenant, removal);
    }

    if (endpoint === undefined) {
      tenant.registration = removed ? undefined : registration;
      tenant.settings = undefined;
      for (const known of tenant.endpoints?.values() ?? []) known.route = undefined;
    } else if (removed) tenant.endpoints?.delete(endpoint);
    else (tenant.endpoints ??= new Map()).set(endpoint, { registration });

    if (tenant.registration || tenant.endpoints?.size) this.tenants.set(registration.tenant, tenant);
    else this.tenants.delete(registration.tenant);
  }

  route(request: Request, url?: string): HttpRoute | undefined {
    const tenant = this.tenants.get(request.tenant);
    const settings = tenant?.registration
      ? (tenant.settings ??= routeSettingsOf(tenant.registration, UNREGISTERED, this.vault))
      : UNREGISTERED;

    let route: HttpRoute;
    if (request.endpoint === undefined) route = routeTo(request, request.url ?? '', settings);
    else {
      const endpoint = tenant?.endpoints?.get(request.endpoint);
      if (!endpoint) return undefined;
      route = endpoint.route ??= this.endpointRoute(endpoint.registration, settings);
    }
    if (this.globalPause) route = { ...route, paused: true };
    return url === undefined ? route : rerouted(route, url, settings);
  }

  policyOf(addressee: Addressee): string | undefined {
    return (
      this.registrationOf(addressee)?.shown.policy ?? this.tenants.get(addressee.tenant)?.registration?.shown.policy
    );
  }

  subscribers(tenant: string, type: string | undefined): string[] {
    const names: string[] = [];
    for (const [name, { registration }] of this.tenants.get(tenant)?.endpoints ?? []) {
      if (subscribes(registration.shown.types, type)) names.push(name);
    }
    return names.toSorted();
  }

  endpointCount(tenant: string): number {
    return this.tenants.get(tenant)?.endpoints?.size ?? 0;
  }

  isPaused(addressee: Addressee): boolean {
    if (this.globalPause) return true;
    return Boolean(this.registrationOf(addressee)?.paused || this.tenants.get(addressee.tenant)?.registration?.paused);
  }

  /** Names the widest pause that holds the addressee's callbacks. */
  whyPaused(
    addressee: Addressee,
  ): 'everything_paused' | 'tenant_paused' | 'endpoint_disabled' | 'endpoint_paused' | undefined {
    if (this.globalPause) return 'everything_paused';
    if (this.tenants.get(addressee.tenant)?.registration?.paused) return 'tenant_paused';
    const endpoint = this.registrationOf(addressee);
    if (!endpoint?.paused) return undefined;
    return endpoint.disabled ? 'endpoint_disabled' : 'endpoint_paused';
  }

  pauseStateOf(addressee: Addressee): PauseState | undefined {
    const own = this.registrationOf(addressee);
    if (!own && addressee.endpoint !== undefined) return undefined;
    const resumedAt = Math.max(own?.resumedAt ?? 0, this.tenants.get(addressee.tenant)?.registration?.resumedAt ?? 0);
    return { paused: this.isPaused(addressee), disabled: own?.disabled, resumedAt };
  }

  isTenantRemoved(accepted: Accepted): boolean {
    const removal = this.removals.get(accepted.request.tenant);
    return removal !== undefined && precedesRemoval(accepted, removal);
  }

  /** If not, `isTenantRemoved` is false for all of the tenant's callbacks. */
  wasEverRemoved(tenant: string): boolean {
    return this.removals.has(tenant);
  }

  unsettledRemovals(): ReadonlyMap<string, Removal> {
    return this.unsettled;
  }

  private registrationOf({ tenant, endpoint }: Addressee): Registration | undefined {
    const known = this.tenants.get(tenant);
    return (endpoint === undefined ? known : known?.endpoints?.get(endpoint))?.registration;
  }

  private endpointRoute(registration: Registration, tenant: RouteSettings): HttpRoute {
    const settings = routeSettingsOf(registration, tenant, this.vault);
    return routeTo(registration, settings.url ?? '', settings);
  }
}
