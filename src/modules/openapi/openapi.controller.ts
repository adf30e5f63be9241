import { Controller, Get, Inject } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { z } from 'zod';
import { openApiDocument } from './document.js';
import { routesOf } from './routes.js';
import { Operation } from '../../api/operation.js';

@Controller()
export class OpenApiController {
  private document?: object;

  constructor(@Inject(DiscoveryService) private readonly discovery: DiscoveryService) {}

  @Get('openapi.json')
  @Operation({ id: 'getOpenApi', summary: 'This document', scope: 'none', replies: { 200: z.looseObject({}) } })
  get(): object {
    return (this.document ??= openApiDocument(routesOf(this.discovery)));
  }
}
