import { Global, Module } from '@nestjs/common';
import { AuditStore } from '../../mongo/access/audit.js';
import { provideClass } from '../infrastructure/providers.js';
import { AuditService } from './audit.service.js';
import { SendAudit } from './send-audit.js';

/** Provides `AuditService` to every module of every role. */
@Global()
@Module({
  providers: [provideClass(AuditService, [AuditStore]), provideClass(SendAudit, [AuditService])],
  exports: [AuditService, SendAudit],
})
export class AuditModule {}
