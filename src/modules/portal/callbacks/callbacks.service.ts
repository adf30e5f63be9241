import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../../api/problem.js';
import type { Merchant } from '../../../domain/access/portal-session.js';
import { precedesRemoval } from '../../../domain/tenant/removal.js';
import type { CallbackHistory } from '../../../mongo/callbacks/history.js';
import { TenantDirectory } from '../../../tenants/directory.js';
import { CallbacksService } from '../../callbacks/callbacks.service.js';
import * as staff from '../../callbacks/callbacks.views.js';
import { type CommandResult, CommandsService } from '../../callbacks/commands.service.js';
import { stageText } from '../../callbacks/fan-out-state.js';
import { PortalLimits } from '../limits.js';
import { asNotFound, notFound, PortalRefusal } from '../refusal.js';
import { PortalReplaysService } from '../replays/replays.service.js';
import type { CallbackPage, CallbacksQuery, CallbackView } from './callbacks.schemas.js';
import { callbackView, summaryView } from './callbacks.views.js';
import { isVisible, mayRetry, visibleAttempts } from './visibility.js';

/** Finds, shows and sends again the callbacks that a session may see. */
@Injectable()
export class PortalCallbacksService {
  constructor(
    @Inject(CallbacksService) private readonly callbacks: CallbacksService,
    @Inject(CommandsService) private readonly commands: CommandsService,
    @Inject(PortalReplaysService) private readonly replays: PortalReplaysService,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(PortalLimits) private readonly limits: PortalLimits,
  ) {}

  async list(merchant: Merchant, { limit, cursor, ...filter }: CallbacksQuery): Promise<CallbackPage> {
    const { tenant, session } = merchant;
    if (filter.replay !== undefined) await this.replays.get(merchant, filter.replay);
    const { items, next } = await this.limits.inTurn(tenant, 'search', () =>
      this.callbacks.list({ ...filter, tenant, visibleHosts: session.hosts }, { limit, cursor }),
    );
    return { items: items.map((item) => summaryView(staff.summaryView(item), item.endpoint ?? null)), next };
  }

  async get(merchant: Merchant, id: string): Promise<CallbackView> {
    return this.view(merchant, await this.load(merchant, id));
  }

  async retry(
    merchant: Merchant,
    id: string,
    idempotencyKey?: string,
  ): Promise<{ isApplied: boolean; callback: CallbackView }> {
    const history = await this.load(merchant, id);
    if (!mayRetry(history.callback.state)) throw cannotResend();
    // With the stage, a cancel that comes between this check and the worker is not undone.
    const command = { action: 'retry', tenant: merchant.tenant, id, ifStage: stageText(history) } as const;
    const issue = (): Promise<CommandResult> => this.commands.issue(merchant.principal, command, idempotencyKey);
    const result = await this.limits.inTurn(merchant.tenant, 'retry', issue).catch((error: unknown) => {
      throw error instanceof Problem && error.status === 409 ? cannotResend() : error;
    });
    return { isApplied: result.status === 'applied', callback: this.view(merchant, result.history) };
  }

  private async load({ tenant, session, removal }: Merchant, id: string): Promise<CallbackHistory> {
    const history = await this.callbacks.get({ tenant, id }).catch(asNotFound('callback'));
    const isEarlierTenants = removal !== undefined && precedesRemoval(history.callback.accepted, removal);
    if (isEarlierTenants || !isVisible(history.callback, session.hosts)) throw notFound('callback');
    return history;
  }

  private view({ session }: Merchant, history: CallbackHistory): CallbackView {
    const { accepted, state } = history.callback;
    const route = this.directory.route(accepted.request);
    const log = visibleAttempts(history.log, history.callback, session.hosts, route?.url);
    const canRetry = mayRetry(state) && route !== undefined && Date.now() < (accepted.request.expiresAt ?? Infinity);
    return callbackView(staff.callbackView({ ...history, log }, {}), canRetry);
  }
}

function cannotResend(): PortalRefusal {
  return new PortalRefusal(
    'cannot_resend',
    'Only a callback that is retrying or has ended can be sent again, and not if it is cancelled, erased or out of date, or if its endpoint is gone',
  );
}
