import { Copy } from 'lucide-react';
import { createStore } from '../../src/store.js';
import { Button } from '../../src/ui/controls/button.js';
import { Choices } from '../../src/ui/controls/choices.js';
import { copy } from '../../src/ui/controls/copy.js';
import { Card } from '../../src/ui/layout/card.js';
import type { Receiving } from '../api/types.js';
import { t } from '../language/language.js';
import { type SampleLanguage, SAMPLES } from '../samples/languages.js';
import { recipeOf } from '../samples/recipe.js';
import styles from './guide.module.css';

const chosen = createStore<SampleLanguage>('Node');
const OPTIONS = (Object.keys(SAMPLES) as SampleLanguage[]).map((name) => [name, name] as const);
const COMMENT = /^( *(?:\/\/|#) .*)$/m;

export function CodeSample({ receiving }: { receiving: Receiving }) {
  const language = chosen.use();
  const code = SAMPLES[language](recipeOf(receiving));
  const actions = (
    <>
      <Choices label={t.guide.language} options={OPTIONS} value={language} onChange={(name) => chosen.set(name)} />
      <Button icon={Copy} onClick={() => copy(code, t.guide.copied)}>
        {t.guide.copy}
      </Button>
    </>
  );
  return (
    <Card title={t.guide.code} hint={t.guide.codeHint} actions={actions} flush>
      <pre className={styles.code} lang="en" tabIndex={0} role="group" aria-label={language}>
        {code.split(COMMENT).map((part, index) => (index % 2 === 0 ? part : <span key={index}>{part}</span>))}
      </pre>
    </Card>
  );
}
