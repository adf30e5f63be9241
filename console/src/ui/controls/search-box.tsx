import { useQueryClient } from '@tanstack/react-query';
import { Search } from 'lucide-react';
import { useState } from 'react';
import styles from './search-box.module.css';

interface Props {
  label: string;
  value?: string;
  onSearch: (text: string) => void;
}

/** The `/` key moves the focus here: see `useSearchShortcut`. */
export function SearchBox({ label, value = '', onSearch }: Props) {
  const queryClient = useQueryClient();
  // The typed text is reset when the URL's value changes, as it does when the user goes back.
  const [typed, setTyped] = useState({ over: value, text: value });
  if (typed.over !== value) setTyped({ over: value, text: value });
  return (
    <form
      role="search"
      className={styles.box}
      onSubmit={(event) => {
        event.preventDefault();
        onSearch(typed.text.trim());
        // The same text leaves the URL as it is, and so would load nothing.
        if (typed.text.trim() === value) void queryClient.invalidateQueries();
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
