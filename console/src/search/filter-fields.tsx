import { Input } from '../ui/forms/field.js';
import { toLocalField } from '../format/time.js';
import type { Filter } from './filter.js';

const TIME = { type: 'datetime-local', step: 1, max: '9999-12-31T23:59:59' };

export function FilterFields({ filter }: { filter: Filter }) {
  return (
    <>
      <div className="columns">
        <Input label="Tenant" name="tenant" placeholder="Any" defaultValue={filter.tenant} />
        <Input label="Type" name="type" placeholder="Any" defaultValue={filter.type} />
      </div>
      <div className="columns">
        <Input label="Endpoint" name="endpoint" placeholder="Any" defaultValue={filter.endpoint} />
        <Input label="Host" name="host" placeholder="Any" defaultValue={filter.host} />
      </div>
      <div className="columns wide">
        <Input label="Requested from" name="from" {...TIME} defaultValue={toLocalField(filter.from)} />
        <Input label="Requested before" name="to" {...TIME} defaultValue={toLocalField(filter.to)} />
      </div>
      <div className="columns wide">
        <Input label="Ended from" name="endedFrom" {...TIME} defaultValue={toLocalField(filter.endedFrom)} />
        <Input label="Ended before" name="endedTo" {...TIME} defaultValue={toLocalField(filter.endedTo)} />
      </div>
    </>
  );
}
