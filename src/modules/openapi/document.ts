import { STATUS_CODES } from 'node:http';
import type { z } from 'zod';
import { PACKAGE } from '../../config/package.js';
import type { OperationSpec } from '../../api/operation.js';
import { problemSchema } from '../../api/problem.js';
import { Components, type JsonSchema } from './components.js';
import type { Route } from './routes.js';

const KEY_DESCRIPTION =
  'Each operation names the weakest role that may call it, of `read`, `operate` and `admin`. A key with the role ' +
  '`send` may call only those that name it, which `operate` and `admin` may too.';

const PORTAL_PROBLEMS = {
  400: 'Something that was sent is wrong; `detail` says what',
  401: 'There is no session, or it has ended; `code` says which',
  429: "One of the tenant's limits is reached",
};

export function openApiDocument(routes: Route[], basePath: string): object {
  const { version, description, license } = PACKAGE;
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method] = operationObject(route, components);
  return {
    openapi: '3.1.0',
    info: { title: 'callbackd', version, description, license: { name: license, identifier: license } },
    servers: [{ url: basePath || '/' }],
    paths,
    components: {
      schemas: components.schemas,
      securitySchemes: {
        key: { type: 'http', scheme: 'bearer', description: KEY_DESCRIPTION },
        portalSession: { type: 'http', scheme: 'bearer', description: "A portal session's token" },
      },
    },
  };
}

function operationObject({ path, spec }: Route, components: Components): object {
  const { id, summary, description, scope, portalSession, params, query, headers, body, rawBody } = spec;
  return {
    operationId: id,
    summary,
    description,
    tags: [portalSession ? 'portal' : (/^\/v1\/(\w+)/.exec(path)?.[1] ?? 'service')],
    security: portalSession ? [{ portalSession: [portalSession] }] : scope === 'none' ? [] : [{ key: [scope] }],
    parameters: [
      ...parameters('path', params, components),
      ...parameters('query', query, components),
      ...parameters('header', headers, components),
    ],
    requestBody: body && {
      required: rawBody ?? !body.safeParse({}).success,
      content: { 'application/json': { schema: components.convert(body, 'input') } },
    },
    responses: responses(spec, components),
  };
}

function parameters(
  location: 'path' | 'query' | 'header',
  object: z.ZodObject | undefined,
  components: Components,
): object[] {
  if (!object) return [];
  const { properties = {}, required = [] } = components.convert(object, 'input');
  return Object.entries(properties as Record<string, JsonSchema>).map(([name, { description, ...schema }]) => ({
    name,
    in: location,
    required: required.includes(name),
    description,
    schema,
  }));
}

function responses({ scope, portalSession, body, replies, problems }: OperationSpec, components: Components): object {
  const implied = {
    ...(scope !== 'none' && { 400: 'Something that was sent is wrong; `detail` says what' }),
    ...(scope !== 'none' && { 401: 'No key of this service was sent', 503: 'Kafka or MongoDB is not answering' }),
    ...(scope !== 'none' && { 403: "The key's role does not allow it" }),
    ...(portalSession && PORTAL_PROBLEMS),
    ...(portalSession === 'write' && { 403: 'The session may only read' }),
    ...(body && { 413: 'The body is too large' }),
  };
  const content = (type: string, schema: z.ZodType): object => ({
    [type]: { schema: components.convert(schema, 'output') },
  });
  const all: Record<string, object> = {};
  for (const [status, schema] of Object.entries(replies)) {
    all[status] = {
      description: STATUS_CODES[status],
      content: schema ? content('application/json', schema) : undefined,
    };
  }
  for (const [status, description] of Object.entries({ ...implied, ...problems })) {
    all[status] = { description, content: content('application/problem+json', problemSchema) };
  }
  return all;
}
