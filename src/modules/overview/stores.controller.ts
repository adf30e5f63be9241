import { Controller, Get, Inject } from '@nestjs/common';
import { Operation } from '../../api/operation.js';
import { storesSchema, type StoresView } from './overview.schemas.js';
import { StoresService } from './stores.service.js';

@Controller()
export class StoresController {
  constructor(@Inject(StoresService) private readonly stores: StoresService) {}

  @Get('statusz')
  @Operation({
    id: 'getStatus',
    summary: 'Whether MongoDB and Kafka answer right now',
    description:
      'It replies within about 3 s, even if one of them hangs. It needs no key, since a key may need MongoDB.',
    scope: 'none',
    replies: { 200: storesSchema },
  })
  status(): Promise<StoresView> {
    return this.stores.problems();
  }
}
