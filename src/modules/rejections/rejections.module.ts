import { Module } from '@nestjs/common';
import { RejectionsController } from './rejections.controller.js';
import { RejectionsService } from './rejections.service.js';

/** `/v1/rejections`: the records that could not become callbacks. */
@Module({ controllers: [RejectionsController], providers: [RejectionsService] })
export class RejectionsModule {}
