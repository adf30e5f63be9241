import { useRef } from 'react';
import { Input } from '../ui/forms/field.js';
import { toLocalField } from '../format/time.js';
import { conditionsOf, type Filter, type FilterName, FORM_FILTERS } from './filter.js';
import { Button } from '../ui/controls/button.js';

const TIME = { type: 'datetime-local', step: 1, max: '9999-12-31T23:59:59' };

const HOUR_MS = 3_600_000;
const PERIODS = [
  ['last hour', HOUR_MS],
  ['last 24 hours', 24 * HOUR_MS],
] as const;

/** `onFill` is called when a button has filled a field in, which the form does not see as a change. */
export function FilterFields({ filter, onFill }: { filter: Filter; onFill?: () => void }) {
  const [endedFrom, endedTo] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const endedWithin = (ms: number) => {
    endedFrom.current!.value = toLocalField(new Date(Date.now() - ms).toISOString())!;
    endedTo.current!.value = '';
    onFill?.();
  };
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
        <Input
          label="Ended from"
          name="endedFrom"
          ref={endedFrom}
          {...TIME}
          defaultValue={toLocalField(filter.endedFrom)}
        />
        <Input
          label="Ended before"
          name="endedTo"
          ref={endedTo}
          {...TIME}
          defaultValue={toLocalField(filter.endedTo)}
        />
      </div>
      <div className="row">
        {PERIODS.map(([period, ms]) => (
          <Button key={period} onClick={() => endedWithin(ms)}>{`Ended in the ${period}`}</Button>
        ))}
      </div>
    </>
  );
}

/** Gives a field to each other filter that the URL has, which happens when the user comes from a search. */
export function CarriedFields({ filter, except }: { filter: Filter; except: FilterName }) {
  return conditionsOf(filter)
    .filter(({ name }) => name !== except && !FORM_FILTERS.includes(name))
    .map(({ name, title, text }) => <Input key={name} label={title} name={name} defaultValue={text} />);
}
