import { Module } from '@nestjs/common';
import { ErasuresController } from './erasures.controller.js';
import { ErasuresService } from './erasures.service.js';

/** `/v1/erasures`: erasing all callbacks that match a filter. A background job of the workers does the work. */
@Module({ controllers: [ErasuresController], providers: [ErasuresService] })
export class ErasuresModule {}
