import { Validator } from '@seriousme/openapi-schema-validator';
import { describe, expect, it } from 'vitest';
import { ROUTE_SCOPES } from '../access/route-scopes.js';
import { keyless } from '../shared-service.js';

describe.concurrent('/openapi.json', () => {
  it('is valid, and has every route with its scope', async () => {
    const { body } = await keyless().get('/openapi.json');
    const operations = Object.entries<any>(body.paths).flatMap(([path, methods]) =>
      Object.entries<any>(methods).map(([method, operation]) => ({
        route: `${method.toUpperCase()} ${path}`,
        ...operation,
      })),
    );
    const listed = operations
      .filter(({ tags }) => tags[0] !== 'portal')
      .map(({ route, security }) => [route, security[0]?.key[0] ?? 'none']);
    expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(ROUTE_SCOPES));
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
    for (const { route, parameters } of operations) {
      const named = parameters.filter((it) => it.in === 'path').map(({ name }) => `{${name}}`);
      expect(named).toEqual(route.match(/\{\w+\}/g) ?? []);
    }

    const validator = new Validator();
    expect(await validator.validate(body)).toEqual({ valid: true });
    const { paths } = validator.resolveRefs() as any;
    const [one] = paths['/v1/callbacks'].post.requestBody.content['application/json'].schema.anyOf;
    expect(one.properties.url.type).toBe('string');
  });
});
