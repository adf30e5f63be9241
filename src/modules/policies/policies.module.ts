import { Module } from '@nestjs/common';
import { PoliciesController } from './policies.controller.js';

/** `/v1/policies`: the retry policies that a request may name. */
@Module({ controllers: [PoliciesController] })
export class PoliciesModule {}
