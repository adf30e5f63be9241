import type { Addressee } from '../api/addressee.js';
import { useDestinations } from '../api/queries.js';
import { worstFirst } from '../destinations/health.js';
import { DestinationTable } from '../destinations/table.js';
import { Card } from '../ui/layout/card.js';

export function TenantDestinations({ tenant, endpoint }: Addressee) {
  const destinations = useDestinations({ tenant, q: endpoint }).data?.items.filter(
    (each) => !endpoint || each.endpoint === endpoint,
  );
  if (!destinations?.length) return null;
  return (
    <Card flush title="Destinations" hint="Attempts are those of the last minute or two.">
      <DestinationTable destinations={worstFirst(destinations)} />
    </Card>
  );
}
