import {
  Building2,
  Eraser,
  FileX2,
  Gauge,
  Globe,
  History,
  KeyRound,
  LogOut,
  Menu,
  ScrollText,
  Send,
  X,
} from 'lucide-react';
import { useState } from 'react';
import { NavLink } from 'react-router';
import { links } from '../links.js';
import { signOut } from '../session/session.js';
import { SignedInAs } from '../session/signed-in-as.js';
import { Brand } from '../ui/layout/brand.js';
import { Button } from '../ui/controls/button.js';
import styles from './sidebar.module.css';
import { ThemeButton } from './theme.js';

const PAGES = [
  { title: 'Overview', to: '/', icon: Gauge },
  { title: 'Callbacks', to: links.search(), icon: Send },
  { title: 'Destinations', to: links.destinations(), icon: Globe },
  { title: 'Rejections', to: links.rejections(), icon: FileX2 },
  { title: 'Replays', to: links.replays(), icon: History },
  { title: 'Erasures', to: links.erasures(), icon: Eraser },
  { title: 'Tenants', to: links.tenants(), icon: Building2 },
  { title: 'Audit log', to: links.audit(), icon: ScrollText },
  { title: 'API keys', to: links.keys(), icon: KeyRound },
];

/** On a phone, the sidebar is a bar at the top with a menu that opens. */
export function Sidebar() {
  const [open, setOpen] = useState(false);
  return (
    <header className={styles.sidebar} data-open={open}>
      <div className={styles.top}>
        <Brand />
        <Button icon={open ? X : Menu} aria-label="Menu" aria-expanded={open} onClick={() => setOpen(!open)} />
      </div>
      <nav aria-label="Main">
        {PAGES.map(({ title, to, icon: Icon }) => (
          <NavLink key={to} to={to} onClick={() => setOpen(false)}>
            <Icon /> {title}
          </NavLink>
        ))}
      </nav>
      <div className={styles.session}>
        <SignedInAs />
        <ThemeButton />
        <Button kind="quiet" icon={LogOut} onClick={() => void signOut()}>
          Sign out
        </Button>
      </div>
    </header>
  );
}
