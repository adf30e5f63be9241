import { Controller, Get, Inject, Query } from '@nestjs/common';
import type { z } from 'zod';
import { Operation } from '../../api/operation.js';
import { type DestinationPage, destinationPageSchema, destinationsQuery } from './destinations.schemas.js';
import { DestinationsService } from './destinations.service.js';
import { destinationView } from './destinations.views.js';

@Controller('v1/destinations')
export class DestinationsController {
  constructor(@Inject(DestinationsService) private readonly destinations: DestinationsService) {}

  @Get()
  @Operation({
    id: 'listDestinations',
    summary: 'Every destination that is unhealthy, worst first, and then the busiest healthy ones',
    scope: 'read',
    query: destinationsQuery,
    replies: { 200: destinationPageSchema },
  })
  async list(@Query() { limit, cursor, ...filter }: z.output<typeof destinationsQuery>): Promise<DestinationPage> {
    const { items, ...rest } = await this.destinations.list(filter, { limit, cursor });
    return { items: items.map(destinationView), ...rest };
  }
}
