import { RequestMethod } from '@nestjs/common';
import { METHOD_METADATA, PATH_METADATA } from '@nestjs/common/constants.js';
import { type DiscoveryService, MetadataScanner } from '@nestjs/core';
import { operationOf, type OperationSpec } from '../../api/operation.js';

export interface Route {
  /** In lower case. */
  method: string;
  /** Such as `/v1/callbacks/{id}`. */
  path: string;
  spec: OperationSpec;
}

/** Reads the routes from the app's controllers, so that the document lists exactly those that are served. */
export function routesOf(discovery: DiscoveryService): Route[] {
  return discovery.getControllers().flatMap(({ metatype }) => {
    const controller = metatype as { prototype: Record<string, object> };
    return new MetadataScanner().getAllMethodNames(controller.prototype).flatMap((name) => {
      const handler = controller.prototype[name]!;
      const spec = operationOf(handler);
      if (!spec || spec.unlisted) return [];
      const segments = [controller, handler].flatMap((part) =>
        (Reflect.getMetadata(PATH_METADATA, part) as string).split('/'),
      );
      const path = `/${segments.filter(Boolean).join('/')}`.replaceAll(/:(\w+)/g, '{$1}');
      const method = RequestMethod[Reflect.getMetadata(METHOD_METADATA, handler) as RequestMethod].toLowerCase();
      return { method, path, spec };
    });
  });
}
