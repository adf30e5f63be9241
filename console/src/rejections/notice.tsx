import { useRejections } from '../api/queries.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/controls/button.js';
import { Notice } from '../ui/messages/notice.js';
import { Prose } from '../ui/display/prose.js';

/**
 * A rejected record never becomes a callback, so a search would not find it. It may be just what the user is looking
 * for, unless the order has been produced again and accepted.
 */
export function RejectedNotice({ q, tenant }: { q: string; tenant?: string }) {
  const latest = useRejections({ q, tenant, limit: '20' }).data?.items.find(({ replacedBy }) => !replacedBy);
  if (!latest) return null;
  return (
    <Notice
      role="region"
      label="Rejected"
      tone="warning"
      title={`A record for ${latest.reference ?? latest.id ?? latest.key ?? q} was rejected`}
      action={<LinkButton to={links.rejections({ q, tenant })}>See the rejection</LinkButton>}
    >
      <p>
        <Prose text={latest.message} />
      </p>
    </Notice>
  );
}
