import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { AcceptedCallback } from '../../domain/callback/callback.js';
import { openCallback } from '../../domain/secrets/credentials.js';
import { keyOf } from '../../domain/callback/ids.js';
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
import { type CallbackFamily, loadFamily } from '../../mongo/callbacks/history.js';
import { Mongo } from '../../mongo/mongo.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { Vault } from '../../tenants/vault.js';
import { whyForbidden, whyTooLate } from './command-rules.js';
import { noSuchCallback, Problem } from '../../api/problem.js';
import { submit } from './submit.js';
import { SETTINGS } from '../../api/tokens.js';

const WAIT_MS = 2000;
const LOOK_EVERY_MS = 50;

/** A command's fields, as a caller wrote them. */
type Written = Pick<Command, 'action' | 'tenant' | 'id' | 'commandId'> & Record<string, unknown>;

/** Only a worker changes a callback, so a command goes to them through Kafka, and the store shows when it took effect. */
@Injectable()
export class Commander {
  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(KafkaPublisher) private readonly log: KafkaPublisher,
    @Inject(TenantDirectory) private readonly directory: Directory,
    @Inject(Vault) private readonly vault: Vault,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'retention'>,
  ) {}

  async issue(written: Written): Promise<'applied' | 'queued'> {
    const startedAt = Date.now();
    const fields = { ...written, commandId: written.commandId || randomUUID() };
    const command = commandOf(fields, startedAt);
    const before = await this.load(command);
    // A repeat's delay counted from the first call, whose time is not known here.
    if (this.isApplied(before, command, 0)) return 'applied';

    const url = command.url && this.unmasked(command.url, before.callback);
    await submit(this.log, COMMAND, [commandSubmission({ ...fields, url }, this.vault)]);
    const dueAt = (command.deliverAt ?? startedAt) + (command.delay ?? 0);
    do {
      await sleep(LOOK_EVERY_MS);
      if (this.isApplied(await this.load(command), command, dueAt)) return 'applied';
    } while (Date.now() - startedAt < WAIT_MS);
    return 'queued';
  }

  /** An operator corrects the address that the API showed, and that has masks for its password and tokens. */
  private unmasked(url: string, stored: AcceptedCallback): string {
    const callback = openCallback(stored, this.vault);
    const whole = unmaskUrl(url, urlOf(callback));
    if (whole !== undefined) return whole;
    // The secrets of its usual address, such as its endpoint's, are filled in at each attempt.
    if (unmaskUrl(url, this.directory.route(callback.accepted.request)?.url) !== undefined) return url;
    const detail = `has ${MASK} for a password or a token that is not stored for that origin; write it out, or leave it out`;
    throw Problem.invalid({ field: 'url', detail });
  }

  private async load(named: Command): Promise<CallbackFamily> {
    const family = await loadFamily(this.mongo, keyOf(named.tenant, named.id));
    if (!family) throw noSuchCallback(named);
    return family;
  }

  /** Throws a 409 if the command can have no effect, or had none. */
  private isApplied(family: CallbackFamily, command: Command, dueAt: number): boolean {
    const lists = ({ state }: AcceptedCallback): boolean =>
      state.commands?.some(({ id }) => id === command.commandId) ?? false;
    const applied = lists(family.callback);
    // A fan-out lists it only after all its callbacks do.
    if (!applied && family.children.some(lists)) return false;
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

/** Reads it as a worker will, so that what is sent can't be rejected. */
function commandOf(fields: Written, now: number): Command {
  const input = readFields(fields, { defaultId: () => '', internal: true });
  if (input.kind === 'rejection') throw new Problem(400, input.rejection.message);
  const { command } = input as { command: Command };
  const tooFar = tooFarAhead(command, now);
  if (tooFar) throw new Problem(400, tooFar.message);
  return command;
}
