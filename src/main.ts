#!/usr/bin/env node
import { run } from './cli/program.js';
import { demoCommand } from './dev/demo-command.js';
import { devCommand } from './dev/dev-command.js';

await run(process.argv, [demoCommand, devCommand]);
