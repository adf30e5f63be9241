import { useEffect } from 'react';
import { useNavigate } from 'react-router';

const searchBox = () => document.querySelector<HTMLInputElement>('input[type=search]');

/** Makes `/` focus the page's search box, or that of the page at `searchPath` if this page has none. */
export function useSearchShortcut(searchPath: string): void {
  const navigate = useNavigate();
  useEffect(() => {
    const search = async () => {
      if (!searchBox()) await navigate(searchPath, { flushSync: true });
      searchBox()?.focus();
      searchBox()?.select();
    };
    const listener = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).closest('input, textarea, select, dialog');
      if (event.key !== '/' || event.ctrlKey || event.metaKey || isTyping) return;
      event.preventDefault();
      void search();
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, [navigate, searchPath]);
}
