import { applyDecorators, UseGuards } from '@nestjs/common';
import { z } from 'zod';
import { Operation, type OperationSpec } from '../../api/operation.js';
import { SessionGuard } from './sessions/session.guard.js';

/** Room for an endpoint's headers and credentials, and too little for a merchant to crowd out other uploads. */
const BODY_LIMIT_MIB = 0.125;
const NO_QUERY = z.strictObject({}, 'is not a query parameter here');

type PortalSpec = Omit<OperationSpec, 'scope'> & Required<Pick<OperationSpec, 'portalSession'>>;

/** `@Operation` for a route of `/portal/v1`. It takes a portal session in place of a key, and brings its own guard. */
export function PortalOperation(spec: PortalSpec): MethodDecorator {
  return applyDecorators(
    Operation({ query: NO_QUERY, bodyLimitMib: BODY_LIMIT_MIB, ...spec, scope: 'none' }),
    UseGuards(SessionGuard),
  );
}
