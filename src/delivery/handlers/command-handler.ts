import {
  type AcceptedCallback,
  type Callback,
  isAccepted,
  isOpen,
  isParent,
  type State,
} from '../../domain/callback/callback.js';
import { type CommandResult, findCommand, type IssuedCommand, wasHandled } from '../../domain/commands/command-log.js';
import { applyCommand, recordCommand, stubState } from '../../domain/commands/commands.js';
import { expectationAt, stageOf } from '../../domain/commands/expectation.js';
import { childKeys, keyOf } from '../../domain/callback/ids.js';
import type { Command, Rejection } from '../../domain/callback/input.js';
import { isClaimRunning, routed } from '../../domain/callback/lifecycle.js';
import { tooFarAhead } from '../../domain/callback/limits.js';
import { causeOf, type RawRecord } from '../../domain/callback/record.js';
import { sleep } from '../../runtime/clock.js';
import type { Ports } from '../ports.js';
import { reject } from './reject.js';
import type { StateWriter } from '../pipeline/state-writer.js';
import type { Workload } from '../pipeline/workload.js';
import { quote } from '../../domain/text/quote.js';

const POLL_MS = 250;

/** `unknown`: there is no such callback. `lost`: another save came first. */
type Result = CommandResult | 'unknown' | 'lost';

/** Applies `cancel`, `reschedule` and `retry`, each once however often it is read. */
export class CommandHandler {
  constructor(
    private readonly ports: Pick<Ports, 'clock' | 'directory' | 'publisher' | 'observer' | 'rejections' | 'store'>,
    private readonly writer: StateWriter,
    private readonly workload: Workload,
  ) {}

  async handle(command: Command, record: RawRecord, [earlier]: Rejection[]): Promise<void> {
    if (earlier) {
      // During a rebalance another worker may have applied the command all the same, and crashed before its follow-up.
      const stored = await this.ports.store.load(keyOf(command.tenant, command.id));
      if (stored && isAccepted(stored)) await this.writer.repeatFollowUp(stored, causeOf(record));
      return reject(this.ports, earlier, record);
    }
    const tooFar = tooFarAhead(command, record.timestamp);
    if (tooFar) return reject(this.ports, tooFar, record);

    const { action, id, tenant } = command;
    const cause = causeOf(record);
    const issued = { ...command, dedupeId: command.commandId ?? cause, at: record.timestamp };
    const result = await this.apply(keyOf(tenant, id), issued, cause);
    if (result !== 'unknown' || action === 'cancel') return;
    const message = `tenant ${quote(tenant)} has no callback ${quote(id)} to ${action}: it was never requested, or has been erased or outlived the retention. Check the tenant and the id`;
    await reject(this.ports, { reason: 'unknown_callback', message, id, tenant }, record);
  }

  private async apply(key: string, command: IssuedCommand, cause: string): Promise<Result> {
    const { clock, store } = this.ports;
    for (;;) {
      const callback = await store.load(key);
      if (callback && isClaimRunning(callback.state, clock.now()) && !wasHandled(callback.state, command)) {
        // Wait for the running attempt. Otherwise a callback that its receiver has acknowledged could end as
        // `cancelled`. A retry has found the callback open, so it must not start a new round after an acknowledgement.
        if (command.action === 'retry' && !command.expected) {
          command = { ...command, expected: { stages: [stageOf(callback.state)], exact: false } };
        }
        await this.workload.whileWaiting(sleep(clock, POLL_MS));
        continue;
      }
      const result = await (callback ? this.change(callback, command, cause) : this.insertStub(key, command, cause));
      if (result !== 'lost') return result;
    }
  }

  private async insertStub(key: string, command: IssuedCommand, cause: string): Promise<Result> {
    if (command.action !== 'cancel') return 'unknown';
    const state = stubState(command, { cause, now: this.ports.clock.now() });
    return (await this.ports.store.insert(key, undefined, state)) ? 'applied' : 'lost';
  }

  private async change(callback: Callback, command: IssuedCommand, cause: string): Promise<Result> {
    const { state } = callback;
    if (wasHandled(state, command)) {
      if (isAccepted(callback)) await this.writer.repeatFollowUp(callback, cause);
      return resultIn(state, command);
    }
    if (!isAccepted(callback))
      return command.action === 'cancel' ? this.note(callback, command, 'too_late') : 'unknown';
    if (state.erased && command.action === 'retry') return 'unknown';
    if (isParent(state)) return this.changeChildren(callback, command, cause);

    const changed = applyCommand(callback, command, { cause, now: this.ports.clock.now() });
    if (!changed) return this.note(callback, command, 'too_late');
    const route = isOpen(changed) ? this.ports.directory.route(callback.accepted.request, changed.url) : undefined;
    const next = this.writer.unlessRemoved(callback, routed(changed, route));
    // The save replaces the cause that ended the last round. That record may not have published its outcome yet.
    if (!isOpen(state)) await this.writer.followUp(callback, true);
    const saved = await this.ports.store.save(callback, next);
    if (saved !== 'saved') return saved === 'lost' ? 'lost' : 'unknown';
    await this.writer.followUp({ ...callback, state: next });
    return resultIn(next, command);
  }

  private async changeChildren(parent: AcceptedCallback, command: IssuedCommand, cause: string): Promise<Result> {
    const keys = childKeys(parent.accepted.request, parent.state.endpoints);
    const results = await Promise.all(
      keys.flatMap((key, index) => {
        const expected = command.expected && expectationAt(command.expected, index);
        return expected?.stages[0] === null ? [] : [this.apply(key, { ...command, expected }, cause)];
      }),
    );
    return this.note(parent, command, results.includes('applied') ? 'applied' : 'too_late');
  }

  private async note(callback: Callback, command: IssuedCommand, result: CommandResult): Promise<Result> {
    const next = recordCommand(callback.state, command, result, this.ports.clock.now());
    return (await this.ports.store.save(callback, next)) === 'lost' ? 'lost' : result;
  }
}

/** A command whose result is no longer known counts as applied. */
function resultIn(state: State, { dedupeId }: IssuedCommand): CommandResult {
  return findCommand(state, dedupeId)?.result ?? 'applied';
}
