import { Module } from '@nestjs/common';
import { ReplaysController } from './replays.controller.js';
import { ReplaysService } from './replays.service.js';

/** `/v1/replays`: starting, watching and stopping replays. A background job of the workers runs them. */
@Module({ controllers: [ReplaysController], providers: [ReplaysService] })
export class ReplaysModule {}
