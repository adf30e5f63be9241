// The suites are files of their own, and share one service because a start takes seconds.
import './callbacks.js';
import './commands.js';
import './overview.js';
import './search.js';
import './surface.js';
import { useService } from './service.js';

useService(() => ({ producerTimestamps: true }));
