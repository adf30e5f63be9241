import { readFile } from 'node:fs/promises';

/** Gives the bearer token for a broker or for the schema registry. Its errors hold no secret. */
export interface TokenSource {
  /** Rejects with a message that names the setting to check. */
  get(): Promise<string>;
  /** Reports that a server has refused the token, so that it is not kept until it expires. */
  refused?(): void;
}

/** Reads the file at each use, because something else keeps replacing the token in it. */
export function tokenFile(path: string, variable: string): TokenSource {
  return {
    async get() {
      // The path is not shown, because it may be the token itself, put in the variable by mistake.
      const text = await readFile(path, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
        throw new Error(`the file in ${variable} can't be read (${code})`);
      });
      const token = bareToken(text);
      if (!token) throw new Error(`the file in ${variable} holds no token; it must hold the token alone`);
      return token;
    },
  };
}

function bareToken(text: string): string | undefined {
  return /^(?:Bearer +)?([\w.~+/-]+=*)$/i.exec(text.trim())?.[1];
}
