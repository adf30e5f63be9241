import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { runReplays } from '../../delivery/jobs/replay-runner.js';
import type { Command } from '../../domain/callback/input.js';
import { commandSubmission } from '../../kafka/command-submission.js';
import { KafkaPublisher } from '../../kafka/publisher.js';
import { COMMAND } from '../../kafka/topic-plan.js';
import { ReplayStore } from '../../mongo/replays/store.js';
import { systemClock } from '../../runtime/clock.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { Vault } from '../../tenants/vault.js';
import { Scheduler } from './scheduler.js';

/** Runs this worker's share of the replays that were started through the API. */
@Injectable()
export class ReplayJobs implements OnModuleInit {
  constructor(
    @Inject(Scheduler) private readonly scheduler: Scheduler,
    @Inject(ReplayStore) private readonly store: ReplayStore,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(KafkaPublisher) private readonly publisher: KafkaPublisher,
    @Inject(Vault) private readonly vault: Vault,
  ) {}

  onModuleInit(): void {
    const { directory, publisher, scheduler, store, vault } = this;
    const submit = (commands: Command[]): Promise<void> =>
      publisher.submit(
        COMMAND,
        commands.map((command) => commandSubmission(command, vault)),
      );
    const { ownsTask, onError } = scheduler;
    scheduler.add(() => runReplays({ store, directory, submit, mayRun: ownsTask, clock: systemClock, onError }));
  }
}
