import { mergeConfig } from 'vite';
import consoleConfig from '../vite.config.js';

// The portal is built apart from the console, so that no chunk of it can hold a page for staff.
export default mergeConfig(consoleConfig, { build: { outDir: '../../dist/portal' } });
