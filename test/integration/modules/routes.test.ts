// The suites are files of their own, and share one service because a start takes seconds.
import './callbacks/callbacks.suite.js';
import './callbacks/commands.suite.js';
import './overview/overview.suite.js';
import './callbacks/search.suite.js';
import '../api/problems.suite.js';
import { useService } from './shared-service.js';

useService(() => ({ producerTimestamps: true }));
