import { Module } from '@nestjs/common';
import { AuditController } from './audit.controller.js';

/** `/v1/audit`: reading the log. No route changes an entry. */
@Module({ controllers: [AuditController] })
export class AuditApiModule {}
