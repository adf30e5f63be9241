import { Controller, Get } from '@nestjs/common';
import { Operation } from '../../api/operation.js';
import type { Principal } from '../../domain/access/principal.js';
import { keySchema, type KeyView } from './access.schemas.js';
import { Caller } from '../../api/caller.js';

@Controller('v1')
export class AccessController {
  @Get('key')
  @Operation({ id: 'getKey', summary: 'The scope of the key that is sent', scope: 'read', replies: { 200: keySchema } })
  key(@Caller() caller: Principal): KeyView {
    return { scope: caller.role };
  }
}
