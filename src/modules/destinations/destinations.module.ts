import { Module } from '@nestjs/common';
import { DestinationsController } from './destinations.controller.js';
import { DestinationsService } from './destinations.service.js';

/** `/v1/destinations`: the health of each destination. */
@Module({ controllers: [DestinationsController], providers: [DestinationsService] })
export class DestinationsModule {}
