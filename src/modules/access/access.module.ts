import { Module } from '@nestjs/common';
import { AccessController } from './access.controller.js';

/** `/v1/key`: what the caller may do. Every role installs `KeyGuard`, with or without this module. */
@Module({ controllers: [AccessController] })
export class AccessModule {}
