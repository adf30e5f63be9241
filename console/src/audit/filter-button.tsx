import { fromLocalField, toLocalField } from '../format/time.js';
import { Input } from '../ui/forms/field.js';
import { FilterDialogButton } from '../ui/forms/filter-dialog-button.js';
import type { Values } from '../ui/forms/form.js';

export const AUDIT_FILTERS = { actor: 'Who', action: 'Action', target: 'What', from: 'From', to: 'Before' };
export type FilterName = keyof typeof AUDIT_FILTERS;
type Filter = Partial<Record<FilterName, string>>;

const TIME = { type: 'datetime-local', step: 1, max: '9999-12-31T23:59:59' };

export function AuditFilterButton({ values, onChange }: { values: Filter; onChange: (changes: Filter) => void }) {
  const apply = ({ actor, action, target, from, to }: Values) => {
    onChange({ actor, action, target, from: fromLocalField(from), to: fromLocalField(to) });
  };
  const field = (name: FilterName) => ({ name, label: AUDIT_FILTERS[name], defaultValue: values[name] });
  return (
    <FilterDialogButton title="Filter the audit log" onApply={apply}>
      <Input {...field('actor')} hint="The name of a person or a key" />
      <Input {...field('action')} hint="Such as endpoint.update, or only endpoint" />
      <Input {...field('target')} hint="An endpoint’s name, or the id of a callback or replay" />
      <div className="columns wide">
        <Input {...field('from')} {...TIME} defaultValue={toLocalField(values.from)} />
        <Input {...field('to')} {...TIME} defaultValue={toLocalField(values.to)} />
      </div>
    </FilterDialogButton>
  );
}
