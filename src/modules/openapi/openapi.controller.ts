import { Controller, Get, Inject } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { z } from 'zod';
import { openApiDocument } from './document.js';
import { routesOf } from './routes.js';
import { Operation } from '../../api/operation.js';
import { basePathOf } from '../../config/base-path.js';
import type { Settings } from '../../config/settings.js';
import { SETTINGS } from '../infrastructure/config.module.js';

@Controller()
export class OpenApiController {
  private document?: object;

  constructor(
    @Inject(DiscoveryService) private readonly discovery: DiscoveryService,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'publicUrl'>,
  ) {}

  @Get('openapi.json')
  @Operation({ id: 'getOpenApi', summary: 'This document', scope: 'none', replies: { 200: z.looseObject({}) } })
  get(): object {
    return (this.document ??= openApiDocument(routesOf(this.discovery), basePathOf(this.settings)));
  }
}
