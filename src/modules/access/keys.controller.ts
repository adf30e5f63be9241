import { Body, Controller, Delete, Get, Headers, HttpCode, Inject, Param, Post } from '@nestjs/common';
import { Caller } from '../../api/caller.js';
import { Operation } from '../../api/operation.js';
import type { Principal } from '../../domain/access/principal.js';
import { MAX_STORED_KEYS } from '../../domain/access/stored-key.js';
import {
  type CreatedKey,
  createdKeySchema,
  type KeyList,
  keyListSchema,
  keyParams,
  keySchema,
  type KeyView,
  newKeyHeaders,
  newKeySchema,
} from './access.schemas.js';
import { KeysService, type NewKey } from './keys.service.js';
import { storedKeyView } from './keys.views.js';

@Controller('v1')
export class KeysController {
  constructor(@Inject(KeysService) private readonly keys: KeysService) {}

  @Get('key')
  @Operation({
    id: 'getKey',
    summary: 'The role of the key that is sent',
    scope: 'read',
    worksWithoutMongo: true,
    replies: { 200: keySchema },
  })
  own(@Caller() caller: Principal): KeyView {
    return { scope: caller.role };
  }

  @Post('keys')
  @Operation({
    id: 'createKey',
    summary: 'Create a key',
    description: 'Only a hash is stored, so the key is in this reply and nowhere else.',
    scope: 'admin',
    headers: newKeyHeaders,
    body: newKeySchema,
    replies: { 201: createdKeySchema },
    problems: { 409: `There are ${MAX_STORED_KEYS} keys already, or the \`Idempotency-Key\` has made one` },
  })
  async create(
    @Caller() caller: Principal,
    @Body() fields: NewKey,
    @Headers('idempotency-key') idempotencyKey?: string,
  ): Promise<CreatedKey> {
    const { stored, key } = await this.keys.create(caller, { ...fields, idempotencyKey });
    return { ...storedKeyView(stored), key };
  }

  @Get('keys')
  @Operation({
    id: 'listKeys',
    summary: 'The stored keys, newest first',
    scope: 'admin',
    replies: { 200: keyListSchema },
  })
  async list(): Promise<KeyList> {
    return { items: (await this.keys.list()).map(storedKeyView) };
  }

  @Delete('keys/:id')
  @HttpCode(204)
  @Operation({
    id: 'revokeKey',
    summary: 'Revoke a key',
    description: 'Within 2 s every instance refuses it, and the console sessions that were started with it.',
    scope: 'admin',
    params: keyParams,
    replies: { 204: null },
    problems: { 404: 'There is no such key' },
  })
  revoke(@Caller() caller: Principal, @Param('id') id: string): Promise<void> {
    return this.keys.revoke(caller, id);
  }
}
