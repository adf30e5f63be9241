import { Global, Inject, Injectable, Module } from '@nestjs/common';
import type { Logger } from 'pino';
import { Health } from '../../telemetry/health.js';
import { LOGGER } from './telemetry.module.js';

/** The order of the start. HTTP is already listening, so that `/readyz` can say what a phase is waiting for. */
const START_PHASES = [
  // Kafka has its topics, and MongoDB its indexes. This lasts for as long as either is unavailable.
  'connections',
  // The consumers join their groups.
  'delivery',
  'jobs',
] as const;

/** The order of the shutdown. `/readyz` fails from its first moment. */
const STOP_PHASES = [
  // No background job starts new work.
  'jobs',
  // The consumers commit and leave their groups, and the attempts in flight are finished and saved.
  'delivery',
  // The counts and spans of those last attempts are written.
  'telemetry',
  // HTTP was served until now, for the probes and the metrics. The calls in flight are answered.
  'http',
  // The tenants' directory stops polling MongoDB.
  'directory',
  // Every phase above may need Kafka or MongoDB, so these are closed last.
  'connections',
] as const;

type StartPhase = (typeof START_PHASES)[number];
type StopPhase = (typeof STOP_PHASES)[number];
type Hook = () => unknown;

/**
 * Starts and stops the modules in the phases above. A module adds its hooks in `onModuleInit`. The hooks of one phase
 * run concurrently, and the next phase waits for all of them.
 *
 * Nest's own hooks can't do this: those for the start run before HTTP listens, and those for the shutdown run in an
 * order that follows from the modules' imports, and swallow errors.
 */
@Injectable()
export class Lifecycle {
  private readonly startHooks: [StartPhase, Hook][] = [];
  private readonly stopHooks: [StopPhase, Hook][] = [];
  private stopping = false;

  constructor(
    @Inject(Health) private readonly health: Health,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  get isStopping(): boolean {
    return this.stopping;
  }

  onStart(phase: StartPhase, hook: Hook): void {
    this.startHooks.push([phase, hook]);
  }

  /** The shutdown does not wait for the start to finish, so `hook` may be called on something that never started. */
  onStop(phase: StopPhase, hook: Hook): void {
    this.stopHooks.push([phase, hook]);
  }

  /** Never rejects. If a hook fails, so does `/healthz`, and the supervisor restarts the process. */
  async start(): Promise<void> {
    this.health.readyWhen('service', () => (this.stopping ? 'stopping' : undefined));
    try {
      for (const phase of START_PHASES) if (!this.stopping) await runPhase(phase, this.startHooks);
    } catch (error) {
      // Closing a connection fails the hook that is still waiting for it.
      if (!this.stopping) this.health.aliveWhen('start', () => String(error));
    }
  }

  async stop(): Promise<void> {
    this.stopping = true;
    this.logger.info('stopping');
    for (const phase of STOP_PHASES) await runPhase(phase, this.stopHooks);
    this.logger.info('stopped');
  }
}

async function runPhase<Phase>(phase: Phase, hooks: [Phase, Hook][]): Promise<void> {
  await Promise.all(hooks.filter(([own]) => own === phase).map(([, hook]) => hook()));
}

@Global()
@Module({ providers: [Lifecycle], exports: [Lifecycle] })
export class LifecycleModule {}
