import { Tags } from 'lucide-react';
import { Verbatim } from '../../src/ui/display/verbatim.js';
import { Card } from '../../src/ui/layout/card.js';
import { Page } from '../../src/ui/layout/page.js';
import { Empty } from '../../src/ui/loading/empty.js';
import { Loaded } from '../../src/ui/loading/loaded.js';
import { useEventTypes } from '../api/queries.js';
import type { EventTypeView } from '../api/types.js';
import { t } from '../language/language.js';

export function EventTypesPage() {
  return (
    <Page title={t.eventTypes.title} hint={t.eventTypes.hint}>
      <Loaded query={useEventTypes()} what={t.eventTypes.what}>
        {({ items }) =>
          items.length === 0 ? (
            <Card flush>
              <Empty icon={Tags} title={t.eventTypes.none} />
            </Card>
          ) : (
            <div className="halves">
              {items.map((type) => (
                <Card key={type.name} title={type.name} hint={type.description}>
                  <Example {...type} />
                </Card>
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

export function Example({ name, example }: EventTypeView) {
  if (example === null) return null;
  return (
    <Verbatim
      label={t.eventTypes.example(name)}
      text={typeof example === 'string' ? example : JSON.stringify(example, null, 2)}
    />
  );
}
