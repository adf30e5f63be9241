import { Module } from '@nestjs/common';
import { ConsoleController } from './console.controller.js';

/** Serves the console's built files, for every GET that no other route matches. */
@Module({ controllers: [ConsoleController] })
export class ConsoleModule {}
