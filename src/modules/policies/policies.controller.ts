import { Controller, Get, Inject } from '@nestjs/common';
import type { Policies } from '../../domain/policy/policy.js';
import { Operation } from '../../api/operation.js';
import { type PolicyList, policyListSchema } from './policies.schemas.js';
import { POLICIES } from '../infrastructure/config.module.js';
import { policyView } from './policies.views.js';

@Controller('v1/policies')
export class PoliciesController {
  constructor(@Inject(POLICIES) private readonly policies: Policies) {}

  @Get()
  @Operation({
    id: 'listPolicies',
    summary: 'The presets, and the policies of callbackd.yaml',
    scope: 'read',
    replies: { 200: policyListSchema },
  })
  list(): PolicyList {
    return { items: [...this.policies.values()].map(policyView) };
  }
}
