import { Module } from '@nestjs/common';
import { CallbacksController } from './callbacks.controller.js';
import { CallbacksService } from './callbacks.service.js';
import { CommandsService } from './commands.service.js';
import { NextAttemptService } from './next-attempt.service.js';
import { RequestsService } from './requests.service.js';

/** `/v1/callbacks`: sending requests, reading and erasing callbacks, and commands. */
@Module({
  controllers: [CallbacksController],
  providers: [CallbacksService, CommandsService, NextAttemptService, RequestsService],
})
export class CallbacksModule {}
