import { Controller, Get, Headers, Inject } from '@nestjs/common';
import type { Policies } from '../../domain/policy/policy.js';
import { type Keys, scopeOf } from '../access/key.guard.js';
import { Operation } from '../../api/operation.js';
import { keySchema, type KeyView } from '../access/access.schemas.js';
import { type PolicyList, policyListSchema } from './policies.schemas.js';
import { POLICIES, SETTINGS } from '../../api/tokens.js';
import { policyView } from './policies.views.js';

/** What a client may learn of how the service is set up. */
@Controller('v1')
export class SetupController {
  constructor(
    @Inject(SETTINGS) private readonly keys: Keys,
    @Inject(POLICIES) private readonly policies: Policies,
  ) {}

  @Get('key')
  @Operation({ id: 'getKey', summary: 'The scope of the key that is sent', scope: 'read', replies: { 200: keySchema } })
  key(@Headers('authorization') authorization: string): KeyView {
    return { scope: scopeOf(this.keys, authorization)! };
  }

  @Get('policies')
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
