import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { findCommand, rescheduledTo } from '../../domain/commands/command-log.js';
import { digest } from '../../domain/callback/ids.js';
import { openCallback } from '../../domain/secrets/credentials.js';
import type { Command } from '../../domain/callback/input.js';
import { tooFarAhead } from '../../domain/callback/limits.js';
import { maskUrl } from '../../domain/secrets/mask.js';
import { readFields } from '../../contract/read.js';
import type { Settings } from '../../config/settings.js';
import { commandSubmission } from '../../kafka/command-submission.js';
import { KafkaPublisher } from '../../kafka/publisher.js';
import { COMMAND } from '../../kafka/topic-plan.js';
import type { CallbackFamily, CallbackHistory } from '../../mongo/callbacks/history.js';
import { CallbacksService } from './callbacks.service.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { Vault } from '../../tenants/vault.js';
import { checkChange, planRetry, type RetryOptions, tooLate } from './command-rules.js';
import { Problem } from '../../api/problem.js';
import { Refusal } from './refusal.js';
import { retryUrl } from './retry-url.js';
import { submit } from './submit.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { iso } from '../../api/fields.js';
import type { AuditEvent } from '../../domain/access/audit.js';
import { changesBetween, originOnly } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import { AuditService } from '../audit/audit.service.js';

/** How long a call waits for a worker to handle its command. */
const WAIT_MS = 2000;
const POLL_EVERY_MS = 50;

/** A command, as a caller wrote it. */
export interface CommandFields extends Pick<Command, 'action' | 'tenant' | 'id' | 'commandId'>, RetryOptions {
  url?: string | null;
  once?: boolean | null;
  deliverAt?: string | number | null;
  delay?: string | null;
}

export interface CommandResult {
  /** `queued`: the command is in Kafka, and no worker has handled it yet. */
  status: 'applied' | 'queued';
  history: CallbackHistory;
}

/**
 * Cancels, retries and reschedules callbacks. Only workers change a callback's state, so a command is written to Kafka,
 * and MongoDB is then polled until it shows what became of the command.
 */
@Injectable()
export class CommandsService {
  constructor(
    @Inject(CallbacksService) private readonly callbacks: CallbacksService,
    @Inject(KafkaPublisher) private readonly publisher: KafkaPublisher,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(Vault) private readonly vault: Vault,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'retention'>,
    @Inject(AuditService) private readonly audit: AuditService,
  ) {}

  /** Throws a `Refusal` if the command can have no effect, or came too late. */
  async issue(principal: Principal, written: CommandFields, idempotencyKey?: string): Promise<CommandResult> {
    const startedAt = Date.now();
    const { ifStage, includeDelivered, ...fields } = written;
    const command = parseCommand({ ...fields, ...identityOf(principal, written, idempotencyKey) }, startedAt);

    let family = await this.callbacks.getFamily(command);
    // A call that repeats an earlier one only waits for that one's result.
    if (![family.callback, ...family.children].some(({ state }) => findCommand(state, command.commandId))) {
      await this.submit(principal, family, command, { ifStage, includeDelivered });
    }
    // A fan-out records a command after all its callbacks have.
    while (!findCommand(family.callback.state, command.commandId) && Date.now() - startedAt < WAIT_MS) {
      await sleep(POLL_EVERY_MS);
      family = await this.callbacks.getFamily(command);
    }

    const history = await this.callbacks.get(command);
    const handled = findCommand(history.callback.state, command.commandId);
    if (handled && command.bodyHash !== undefined && handled.bodyHash !== command.bodyHash) {
      throw new Refusal(
        'key_reused',
        'This Idempotency-Key has been used with another body; use a new key for each action',
      );
    }
    if (handled?.result === 'too_late') throw tooLate(history, command);
    return { status: handled ? 'applied' : 'queued', history };
  }

  private async submit(
    principal: Principal,
    family: CallbackFamily,
    asked: Command,
    options: RetryOptions,
  ): Promise<void> {
    const now = Date.now();
    let command = asked;
    if (asked.action === 'retry') command = await this.completeRetry(family, asked, options);
    else checkChange(family, asked, now);
    // The record gets the time that was checked, and not a delay that would count from its own timestamp.
    if (asked.action === 'reschedule') command = { ...asked, deliverAt: rescheduledTo(asked, now), delay: undefined };

    await this.audit.record(principal, auditEventOf(command), () =>
      submit(this.publisher, COMMAND, [commandSubmission(command, this.vault)]),
    );
  }

  private async completeRetry(family: CallbackFamily, command: Command, options: RetryOptions): Promise<Command> {
    const { directory, settings, vault } = this;
    // The endpoint may have been registered or moved a moment ago, through another instance.
    if (family.callback.accepted.request.endpoint !== undefined) await directory.catchUp();
    const expected = planRetry(family, command, options, {
      now: Date.now(),
      retentionMs: settings.retention,
      directory,
    });
    const url = command.url === undefined ? {} : retryUrl(command.url, openCallback(family.callback, vault), directory);
    return { ...command, expected, ...url };
  }
}

/** Says who gives the command, and what makes another call a repeat of this one. */
function identityOf(
  { kind, name }: Principal,
  { action, commandId, url, once, deliverAt, delay, includeDelivered }: CommandFields,
  idempotencyKey: string | undefined,
): Pick<Command, 'by' | 'commandId' | 'bodyHash'> {
  const id = commandId || idempotencyKey || randomUUID();
  const body = [action, url && maskUrl(url), once || null, deliverAt, delay, includeDelivered || null];
  return {
    by: { kind, name },
    // Otherwise a merchant could use up an id that a producer or a replay is going to give its own command.
    commandId: kind === 'merchant' ? digest(id) : id,
    bodyHash: id === idempotencyKey ? digest(JSON.stringify(body)) : undefined,
  };
}

/** The entry says that the command was issued. The callback itself shows whether it came in time. */
function auditEventOf({ action, tenant, id, url, deliverAt }: Command): AuditEvent {
  const asked = { url: originOnly(url), nextAttemptAt: deliverAt === undefined ? undefined : iso(deliverAt) };
  return { action: `callback.${action}`, tenant, target: id, changes: changesBetween(undefined, asked) };
}

/** Uses the workers' own parser, so that no worker can reject a command that the API has accepted. */
function parseCommand(fields: object, now: number): Command {
  const input = readFields(fields, { defaultId: () => '', internal: true });
  if (input.kind === 'rejection') {
    const { message } = input.rejection;
    const [, field, detail] = /^(url|deliverAt|delay) (.*)/s.exec(message) ?? [];
    throw new Problem(400, message, field && detail ? [{ field, detail }] : undefined);
  }
  const { command } = input as { command: Command };
  if (tooFarAhead(command, now)) {
    throw new Refusal('too_far_ahead', 'is over the limit of 366 days ahead; write an earlier time', 'deliverAt');
  }
  return command;
}
