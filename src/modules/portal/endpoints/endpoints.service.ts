import { Inject, Injectable } from '@nestjs/common';
import type { Merchant } from '../../../domain/access/portal-session.js';
import type { Policies } from '../../../domain/policy/policy.js';
import { nameOf, type Registration } from '../../../domain/tenant/registration.js';
import { isPausedByStaff } from '../../../tenants/changes/merchant.js';
import { etagOf, type Precondition } from '../../../tenants/changes/precondition.js';
import { DestinationsService } from '../../destinations/destinations.service.js';
import { POLICIES } from '../../infrastructure/config.module.js';
import { TenantsService } from '../../tenants/tenants.service.js';
import { newSecretView } from '../../tenants/tenants.views.js';
import { LIMITS, PortalLimits } from '../limits.js';
import { asNotFound, PortalRefusal } from '../refusal.js';
import type { EndpointChange, EndpointPage, EndpointView, NewSecretView } from './endpoints.schemas.js';
import { endpointView } from './endpoints.views.js';

const PAGE_SIZE = 100;
const notFound = asNotFound('endpoint');

/** A merchant's view of its endpoints. What a merchant's change may do to one is in src/tenants/changes/merchant.ts. */
@Injectable()
export class PortalEndpointsService {
  constructor(
    @Inject(TenantsService) private readonly tenants: TenantsService,
    @Inject(DestinationsService) private readonly destinations: DestinationsService,
    @Inject(PortalLimits) private readonly limits: PortalLimits,
    @Inject(POLICIES) private readonly policies: Policies,
  ) {}

  /** It pages because staff may register more endpoints than a merchant may. */
  async list(merchant: Merchant, cursor?: string): Promise<EndpointPage> {
    const { items, next } = await this.tenants.listEndpoints(merchant.tenant, { limit: PAGE_SIZE, cursor });
    return { items: await this.views(merchant, items), next };
  }

  async get(merchant: Merchant, endpoint: string): Promise<EndpointView> {
    return this.view(merchant, await this.load(merchant, endpoint));
  }

  async put(
    merchant: Merchant,
    endpoint: string,
    change: EndpointChange,
    precondition: Precondition,
  ): Promise<EndpointView> {
    const { principal, tenant } = merchant;
    const put = async (): Promise<Registration> => {
      await this.checkRoomFor(tenant, endpoint);
      return this.tenants.put(principal, { tenant, endpoint }, change, precondition);
    };
    const saved = await this.limits.inTurn(tenant, 'endpoints', () => this.limits.leased(tenant, 'endpoints', put));
    return this.view(merchant, saved);
  }

  async patch(
    merchant: Merchant,
    endpoint: string,
    change: EndpointChange,
    precondition: Precondition,
  ): Promise<EndpointView> {
    const { principal, tenant } = merchant;
    // In turn, since a change of URL waits for a name server that the merchant may control.
    const patch = (): Promise<Registration> =>
      this.tenants.patch(principal, { tenant, endpoint }, change, precondition);
    return this.view(merchant, await this.limits.inTurn(tenant, 'endpoints', patch).catch(notFound));
  }

  async pause(merchant: Merchant, endpoint: string): Promise<EndpointView> {
    const { principal, tenant } = merchant;
    return this.view(merchant, await this.tenants.setPaused(principal, { tenant, endpoint }, true).catch(notFound));
  }

  async resume(merchant: Merchant, endpoint: string): Promise<EndpointView> {
    const { principal, tenant } = merchant;
    const unchanged = await this.unlessPausedByStaff(merchant, endpoint);
    return this.view(
      merchant,
      await this.tenants.setPaused(principal, { tenant, endpoint }, false, unchanged).catch(notFound),
    );
  }

  /** Removing an endpoint and adding it again would otherwise lift a pause by staff. */
  async remove(merchant: Merchant, endpoint: string): Promise<void> {
    const { principal, tenant } = merchant;
    const unchanged = await this.unlessPausedByStaff(merchant, endpoint);
    await this.tenants.remove(principal, { tenant, endpoint }, unchanged).catch(notFound);
  }

  async rotateSecret({ principal, tenant }: Merchant, endpoint: string, id?: string): Promise<NewSecretView> {
    // In turn, since making an RSA key takes one of the threads that the process also resolves names and reads files on.
    const rotated = await this.limits
      .inTurn(tenant, 'endpoints', () => this.tenants.rotateSecret(principal, { tenant, endpoint }, { id }))
      .catch(notFound);
    const { secret, publicKey, serial, signs } = newSecretView(rotated);
    return { secret, publicKey, serial, signs };
  }

  async finishRotation(merchant: Merchant, endpoint: string, fingerprint?: string): Promise<EndpointView> {
    const { principal, tenant } = merchant;
    return this.view(
      merchant,
      await this.tenants.finishRotation(principal, { tenant, endpoint }, fingerprint).catch(notFound),
    );
  }

  load({ tenant }: Merchant, endpoint: string): Promise<Registration> {
    return this.tenants.get({ tenant, endpoint }).catch(notFound);
  }

  private async checkRoomFor(tenant: string, name: string): Promise<void> {
    const { items } = await this.tenants.listEndpoints(tenant, { limit: LIMITS.endpoints });
    if (items.length < LIMITS.endpoints) return;
    const [first] = (await this.tenants.listEndpoints(tenant, { q: name, limit: 1 })).items;
    if (first?.endpoint === name) return;
    throw new PortalRefusal('too_many_endpoints', `The limit is ${LIMITS.endpoints} endpoints; remove one first`);
  }

  /** Returns the condition under which a write can't overtake a pause that staff make after this check. */
  private async unlessPausedByStaff(merchant: Merchant, name: string): Promise<Precondition> {
    const endpoint = await this.load(merchant, name);
    if (!isPausedByStaff(endpoint) && !merchant.registration?.paused) return { 'if-match': etagOf(endpoint) };
    throw new PortalRefusal(
      'paused_by_platform',
      'The platform has paused this endpoint; ask its support to resume it',
    );
  }

  private async view(merchant: Merchant, endpoint: Registration): Promise<EndpointView> {
    return (await this.views(merchant, [endpoint]))[0]!;
  }

  private async views({ registration }: Merchant, endpoints: Registration[]): Promise<EndpointView[]> {
    const health = await this.destinations.healthOf(endpoints.map(nameOf));
    return endpoints.map((endpoint, index) => endpointView(endpoint, registration, health[index]!, this.policies));
  }
}
