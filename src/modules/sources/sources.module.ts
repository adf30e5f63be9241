import { Module } from '@nestjs/common';
import { MongoCheckpoints } from '../../mongo/collections/source-checkpoints.js';
import { Mongo } from '../../mongo/mongo.js';
import { provideClass } from '../infrastructure/providers.js';
import { SourcesService } from './sources.service.js';

/** Relays the events of the topics that `sources` names to the topic `requested`. */
@Module({ providers: [provideClass(MongoCheckpoints, [Mongo]), SourcesService], exports: [SourcesService] })
export class SourcesModule {}
