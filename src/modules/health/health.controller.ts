import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Health } from '../../telemetry/health.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { Operation } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';
import { healthSchema, type HealthView } from './health.schemas.js';

@Controller()
export class HealthController {
  constructor(@Inject(Health) private readonly health: Health) {}

  @Get('healthz')
  @Operation({
    id: 'getHealth',
    summary: 'Whether the process is alive',
    scope: 'none',
    replies: { 200: healthSchema },
    problems: { 503: 'Only a restart will help. An outage of Kafka or MongoDB is not such a case' },
  })
  async alive(): Promise<HealthView> {
    return okUnless(await this.health.whyDead());
  }

  @Get('readyz')
  @Operation({
    id: 'getReadiness',
    summary: 'Whether it can do the work of its role',
    description: 'A worker needs both stores, and every consumer to have joined. The role `api` needs only MongoDB.',
    scope: 'none',
    replies: { 200: healthSchema },
    problems: { 503: '`detail` says what it waits for' },
  })
  async ready(): Promise<HealthView> {
    const ready = okUnless(await this.health.whyNotReady());
    return { ...ready, impaired: (await this.health.whyImpaired()).join('; ') || undefined };
  }
}

@Controller()
export class MetricsController {
  constructor(@Inject(Telemetry) private readonly telemetry: Telemetry) {}

  @Get('metrics')
  @Operation({
    id: 'getMetrics',
    summary: "Metrics, in Prometheus's text format",
    scope: 'none',
    replies: { 200: null },
  })
  async metrics(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const { contentType, text } = await this.telemetry.scrape();
    reply.type(contentType);
    return text;
  }
}

/** Throws a 503 that lists the reasons, if there are any. */
function okUnless(reasons: string[]): HealthView {
  if (reasons.length > 0) throw new Problem(503, reasons.join('; '));
  return { status: 'ok' };
}
