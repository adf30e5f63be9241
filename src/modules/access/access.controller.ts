import { Controller, Get, Headers, Inject } from '@nestjs/common';
import { Operation } from '../../api/operation.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { keySchema, type KeyView } from './access.schemas.js';
import { type Keys, scopeOf } from './key.guard.js';

@Controller('v1')
export class AccessController {
  constructor(@Inject(SETTINGS) private readonly keys: Keys) {}

  @Get('key')
  @Operation({ id: 'getKey', summary: 'The scope of the key that is sent', scope: 'read', replies: { 200: keySchema } })
  key(@Headers('authorization') authorization: string): KeyView {
    return { scope: scopeOf(this.keys, authorization)! };
  }
}
