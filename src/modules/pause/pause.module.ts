import { Module } from '@nestjs/common';
import { PauseController } from './pause.controller.js';
import { PauseService } from './pause.service.js';

/** `/v1/pause` and `/v1/resume`: stopping all sending at once. */
@Module({ controllers: [PauseController], providers: [PauseService] })
export class PauseModule {}
