import { Bug, Compass } from 'lucide-react';
import { useRouteError } from 'react-router';
import { Button, LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Page } from '../ui/layout/page.js';

export function NotFound() {
  return (
    <Page title="Page not found">
      <Card>
        <Empty
          icon={Compass}
          title="Nothing is at this address"
          action={<LinkButton to="/">Go to the overview</LinkButton>}
        >
          The link may have been cut short.
        </Empty>
      </Card>
    </Page>
  );
}

export function Crashed() {
  const error = useRouteError();
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <Page title="Something went wrong">
      <Card>
        <Empty icon={Bug} tone="bad" title="The console could not draw this page" action={reload}>
          Deliveries are not affected. {error instanceof Error && error.message}
        </Empty>
      </Card>
    </Page>
  );
}
