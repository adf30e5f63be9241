import { Body, Controller, Get, HttpCode, Inject, Post } from '@nestjs/common';
import { Caller } from '../../api/caller.js';
import { isoOrNull } from '../../api/fields.js';
import { Operation } from '../../api/operation.js';
import type { Principal } from '../../domain/access/principal.js';
import type { GlobalPause } from '../../domain/ports.js';
import { noQuery, pauseBody, pauseSchema, type PauseView, resumeBody, type ResumeBody } from './pause.schemas.js';
import { PauseService } from './pause.service.js';

const SHARED = { query: noQuery, replies: { 200: pauseSchema } };

@Controller('v1')
export class PauseController {
  constructor(@Inject(PauseService) private readonly pauses: PauseService) {}

  @Get('pause')
  @Operation({ ...SHARED, id: 'getPause', summary: 'Whether all sending is paused, and by whom', scope: 'read' })
  async get(): Promise<PauseView> {
    return pauseView(await this.pauses.get());
  }

  @Post('pause')
  @HttpCode(200)
  @Operation({
    ...SHARED,
    id: 'pauseAll',
    summary: 'Stop all sending, for every tenant',
    description: 'It takes effect within 2 s. Records are still read, and commands applied.',
    scope: 'operate',
    body: pauseBody,
  })
  async pause(@Caller() caller: Principal): Promise<PauseView> {
    return pauseView(await this.pauses.pause(caller));
  }

  @Post('resume')
  @HttpCode(200)
  @Operation({
    ...SHARED,
    id: 'resumeAll',
    summary: 'End the pause of all sending',
    description: 'A tenant or an endpoint that has a pause of its own stays paused.',
    scope: 'operate',
    body: resumeBody,
    problems: { 409: '`since` names an earlier pause than the present one' },
  })
  async resume(@Caller() caller: Principal, @Body() { since }: ResumeBody): Promise<PauseView> {
    await this.pauses.resume(caller, since === undefined ? undefined : Date.parse(since));
    return pauseView(undefined);
  }
}

function pauseView(pause: GlobalPause | undefined): PauseView {
  return { paused: pause !== undefined, since: isoOrNull(pause?.since), by: pause?.by ?? null };
}
