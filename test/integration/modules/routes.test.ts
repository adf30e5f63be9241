// Starting a service takes seconds, so the *.suite.ts files share one. A new suite must be imported here to be run.
import './callbacks/callbacks.suite.js';
import './callbacks/commands.suite.js';
import './overview/overview.suite.js';
import './destinations/destinations.suite.js';
import './rejections/rejections.suite.js';
import './policies/policies.suite.js';
import './tenants/editing.suite.js';
import './tenants/file.suite.js';
import './tenants/predecessor.suite.js';
import './callbacks/search.suite.js';
import './access/access.suite.js';
import './access/keys.suite.js';
import './access/sessions.suite.js';
import './audit/audit.suite.js';
import './openapi/openapi.suite.js';
import './console/console.suite.js';
import '../api/problems.suite.js';
import './health/health.suite.js';
import './portal/portal.suite.js';
import './portal/routes.suite.js';
import { PORTAL_CONFIG } from '../../support/portal.js';
import { AWKWARD_POLICY } from '../../support/samples.js';
import { useService } from './shared-service.js';

useService(() => ({ producerTimestamps: true, config: PORTAL_CONFIG + AWKWARD_POLICY }));
