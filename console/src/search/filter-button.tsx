import { FilterDialogButton } from '../ui/forms/filter-dialog-button.js';
import type { Values } from '../ui/forms/form.js';
import { FilterFields } from './filter-fields.js';
import { type Filter, filterOf, FORM_FILTERS } from './filter.js';

export function FilterButton({ filter, onChange }: { filter: Filter; onChange: (changes: Filter) => void }) {
  const apply = (values: Values) => {
    const entered = filterOf(values);
    onChange(Object.fromEntries(FORM_FILTERS.map((name) => [name, entered[name]])));
  };
  return (
    <FilterDialogButton title="Filter callbacks" onApply={apply}>
      <FilterFields filter={filter} />
    </FilterDialogButton>
  );
}
