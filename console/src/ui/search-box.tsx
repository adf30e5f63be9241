import { Search } from 'lucide-react';
import { useState } from 'react';
import styles from './search-box.module.css';

interface Props {
  label: string;
  value?: string;
  onSearch: (text: string) => void;
}

/** `/` brings the focus here: see the shell. */
export function SearchBox({ label, value = '', onSearch }: Props) {
  // What is typed counts only until the address changes, as it does on going back.
  const [typed, setTyped] = useState({ over: value, text: value });
  if (typed.over !== value) setTyped({ over: value, text: value });
  return (
    <form
      role="search"
      className={styles.box}
      onSubmit={(event) => {
        event.preventDefault();
        onSearch(typed.text.trim());
      }}
    >
      <Search />
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        autoCapitalize="none"
        spellCheck={false}
        value={typed.text}
        onChange={({ target }) => {
          setTyped({ over: value, text: target.value });
          if (value && !target.value) onSearch('');
        }}
      />
      <kbd aria-hidden>/</kbd>
    </form>
  );
}
