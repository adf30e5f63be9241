import { Monitor, Moon, Sun } from 'lucide-react';
import { createStore } from '../store.js';
import { Button } from '../ui/controls/button.js';

const NAME = 'callbackd.theme';
const SYSTEM = { name: 'system', icon: Monitor, next: 'light' };
const THEMES = [SYSTEM, { name: 'light', icon: Sun, next: 'dark' }, { name: 'dark', icon: Moon, next: 'system' }];
const chosen = createStore(SYSTEM);

function choose(name: string | null): void {
  const theme = THEMES.find((each) => each.name === name) ?? SYSTEM;
  document.documentElement.dataset.theme = theme.name;
  localStorage.setItem(NAME, theme.name);
  chosen.set(theme);
}

export const restoreTheme = (): void => choose(localStorage.getItem(NAME));

export function ThemeButton() {
  const { name, icon, next } = chosen.use();
  return (
    <Button kind="quiet" icon={icon} aria-label={`Theme: ${name}. Switch to ${next}`} onClick={() => choose(next)} />
  );
}
