import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../../api/problem.js';
import type { PortalConfig } from '../../../config/portal.js';
import type { Merchant } from '../../../domain/access/portal-session.js';
import { MINUTE } from '../../../domain/text/duration.js';
import { CallbacksService } from '../../callbacks/callbacks.service.js';
import { RequestsService } from '../../callbacks/requests.service.js';
import { PORTAL_CONFIG } from '../../infrastructure/config.module.js';
import { PortalLimits } from '../limits.js';
import { PortalRefusal } from '../refusal.js';
import type { TestReceipt } from './endpoints.schemas.js';
import { PortalEndpointsService } from './endpoints.service.js';

const PLAIN_TYPE = 'callbackd.test';
/** A test goes out of date soon, so that neither a later resume nor a replay sends it among real callbacks. */
const EXPIRES_AFTER_MS = 5 * MINUTE;
const POLLS = { count: 20, everyMs: 100 };

/** Sends an endpoint one callback with an event type's example. A merchant can't choose what gets signed. */
@Injectable()
export class TestSender {
  constructor(
    @Inject(PortalEndpointsService) private readonly endpoints: PortalEndpointsService,
    @Inject(RequestsService) private readonly requests: RequestsService,
    @Inject(CallbacksService) private readonly callbacks: CallbacksService,
    @Inject(PortalLimits) private readonly limits: PortalLimits,
    @Inject(PORTAL_CONFIG) private readonly config: PortalConfig,
  ) {}

  async send(merchant: Merchant, endpoint: string, type = PLAIN_TYPE): Promise<TestReceipt> {
    const { principal, tenant, registration } = merchant;
    const { paused } = await this.endpoints.load(merchant, endpoint);
    if (paused || registration?.paused)
      throw new PortalRefusal('endpoint_paused', 'The endpoint is paused; resume it first');
    const listed = this.config.eventTypes.get(type);
    if (!listed && type !== PLAIN_TYPE)
      throw Problem.invalid({ field: 'type', detail: 'is not one of the event types; choose one, or leave it out' });
    await this.limits.countTest(tenant);

    const id = `test-${randomUUID()}`;
    const request = {
      id,
      tenant,
      endpoint,
      type,
      headers: { 'webhook-test': 'true' },
      contentType: listed?.contentType,
      body: listed?.example ?? { type, test: true },
      maxAttempts: 1,
      expiresAt: Date.now() + EXPIRES_AFTER_MS,
    };
    await this.requests.create(principal, Buffer.from(JSON.stringify(request)));
    await this.untilRead(tenant, id);
    return { id };
  }

  /** A callback can be looked up only once a worker has read its request. This gives up after two seconds. */
  private async untilRead(tenant: string, id: string): Promise<void> {
    for (let polls = 0; polls < POLLS.count; polls++) {
      await sleep(POLLS.everyMs);
      if (await this.callbacks.getFamily({ tenant, id }).catch(() => undefined)) return;
    }
  }
}
