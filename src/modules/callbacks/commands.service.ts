import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { AcceptedCallback } from '../../domain/callback/callback.js';
import { openCallback } from '../../domain/secrets/credentials.js';
import type { Command } from '../../domain/callback/input.js';
import { tooFarAhead } from '../../domain/callback/limits.js';
import { MASK, unmaskUrl } from '../../domain/secrets/mask.js';
import type { Directory } from '../../domain/ports.js';
import { readFields } from '../../contract/read.js';
import { urlOf } from '../../domain/replay/replay.js';
import type { Settings } from '../../config/settings.js';
import { commandSubmission } from '../../kafka/command-submission.js';
import { KafkaPublisher } from '../../kafka/publisher.js';
import { COMMAND } from '../../kafka/topic-plan.js';
import type { CallbackFamily, CallbackHistory } from '../../mongo/callbacks/history.js';
import { CallbacksService } from './callbacks.service.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { Vault } from '../../tenants/vault.js';
import { whyForbidden, whyTooLate } from './command-rules.js';
import { Problem } from '../../api/problem.js';
import { submit } from './submit.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { iso } from '../../api/fields.js';
import type { AuditEvent } from '../../domain/access/audit.js';
import { changesBetween, originOnly } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import { AuditService } from '../audit/audit.service.js';

/** How long a call waits for a worker to apply its command. */
const WAIT_MS = 2000;
const POLL_EVERY_MS = 50;

/** A command's fields, as a caller wrote them. */
export type CommandFields = Pick<Command, 'action' | 'tenant' | 'id' | 'commandId'> & Record<string, unknown>;

export interface CommandResult {
  /** `queued`: the command is in Kafka, and no worker has applied it yet. */
  status: 'applied' | 'queued';
  history: CallbackHistory;
}

/**
 * Cancels, retries and reschedules callbacks. Only workers change a callback's state, so a command is written to Kafka,
 * and MongoDB is then polled until it shows that the command has been applied.
 */
@Injectable()
export class CommandsService {
  constructor(
    @Inject(CallbacksService) private readonly callbacks: CallbacksService,
    @Inject(KafkaPublisher) private readonly publisher: KafkaPublisher,
    @Inject(TenantDirectory) private readonly directory: Directory,
    @Inject(Vault) private readonly vault: Vault,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'retention'>,
    @Inject(AuditService) private readonly audit: AuditService,
  ) {}

  async issue(principal: Principal, written: CommandFields): Promise<CommandResult> {
    const status = await this.submitAndWait(principal, written);
    return { status, history: await this.callbacks.get(written) };
  }

  private async submitAndWait(principal: Principal, written: CommandFields): Promise<CommandResult['status']> {
    const startedAt = Date.now();
    const fields = { ...written, commandId: written.commandId || randomUUID() };
    const command = parseCommand(fields, startedAt);
    const before = await this.callbacks.getFamily(command);
    // The call may repeat an earlier one. Its delay then counted from an unknown time, so no due time is checked.
    if (this.isApplied(before, command, 0)) return 'applied';

    const url = command.url && this.unmasked(command.url, before.callback);
    const dueAt = (command.deliverAt ?? startedAt) + (command.delay ?? 0);
    await this.audit.record(principal, auditEventOf(command, dueAt), () =>
      submit(this.publisher, COMMAND, [commandSubmission({ ...fields, url }, this.vault)]),
    );
    do {
      await sleep(POLL_EVERY_MS);
      if (this.isApplied(await this.callbacks.getFamily(command), command, dueAt)) return 'applied';
    } while (Date.now() - startedAt < WAIT_MS);
    return 'queued';
  }

  /** Restores the password and tokens in a URL that the caller copied, with its masks, from a reply of the API. */
  private unmasked(url: string, stored: AcceptedCallback): string {
    const callback = openCallback(stored, this.vault);
    const restored = unmaskUrl(url, urlOf(callback));
    if (restored !== undefined) return restored;
    // Masks for the secrets of the callback's endpoint may stay, as a worker fills those in at each attempt.
    if (unmaskUrl(url, this.directory.route(callback.accepted.request)?.url) !== undefined) return url;
    const detail = `has ${MASK} for a password or a token that is not stored for that origin; write it out, or leave it out`;
    throw Problem.invalid({ field: 'url', detail });
  }

  /** Throws a 409 if the command can have no effect, or had none. */
  private isApplied(family: CallbackFamily, command: Command, dueAt: number): boolean {
    const hasCommand = ({ state }: AcceptedCallback): boolean =>
      state.commands?.some(({ id }) => id === command.commandId) ?? false;
    const applied = hasCommand(family.callback);
    // A fan-out records the command after all its callbacks have, so here it is still being applied.
    if (!applied && family.children.some(hasCommand)) return false;
    if (command.action === 'retry' && this.directory.isTenantRemoved(family.callback.accepted)) {
      throw new Problem(409, 'Its tenant has been removed since it was requested; send a new request, with a new id');
    }
    const now = Date.now();
    const conflict = applied
      ? whyTooLate(family, command, dueAt, now)
      : whyForbidden(family, command, now, this.settings.retention);
    if (conflict) throw new Problem(409, conflict);
    return applied;
  }
}

/** The entry says that the command was issued. The callback itself shows whether it came in time. */
function auditEventOf({ action, tenant, id, url }: Command, dueAt: number): AuditEvent {
  const asked = { url: originOnly(url), nextAttemptAt: action === 'reschedule' ? iso(dueAt) : undefined };
  return { action: `callback.${action}`, tenant, target: id, changes: changesBetween(undefined, asked) };
}

/** Uses the workers' own parser, so that no worker can reject a command that the API has accepted. */
function parseCommand(fields: CommandFields, now: number): Command {
  const input = readFields(fields, { defaultId: () => '', internal: true });
  if (input.kind === 'rejection') throw new Problem(400, input.rejection.message);
  const { command } = input as { command: Command };
  const tooFar = tooFarAhead(command, now);
  if (tooFar) throw new Problem(400, tooFar.message);
  return command;
}
