import { readFileSync } from 'node:fs';
import GithubSlugger from 'github-slugger';
import { marked, type Token, type Tokens } from 'marked';

/** Parses a Markdown page as GitHub does. */
export function readPage(path: string) {
  const text = readFileSync(path, 'utf8');
  const tokens: Token[] = [];
  void marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token));
  const all = <T>(...types: string[]) => tokens.filter(({ type }) => types.includes(type)) as T[];
  const slugger = new GithubSlugger();
  const inHtml = all<Tokens.HTML>('html').flatMap(({ raw }) => [...raw.matchAll(/(?:href|src|srcset)="([^"]+)"/g)]);
  return {
    text,
    links: [...all<Tokens.Link>('link', 'image').map(({ href }) => href), ...inHtml.map(([, target]) => target)],
    anchors: all<Tokens.Heading>('heading').map((heading) => slugger.slug(heading.text)),
    blocks: (...languages: string[]) =>
      all<Tokens.Code>('code')
        .filter(({ lang = '' }) => languages.includes(lang))
        .map((block) => block.text),
  };
}
