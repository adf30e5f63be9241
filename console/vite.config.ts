import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The content security policy allows no data: address.
    assetsInlineLimit: 0,
    // The first versions with light-dark().
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    // What is bundled is no dependency of the package, so its licences travel with it.
    license: { fileName: 'licenses.md' },
  },
  server: { proxy: { '/v1': process.env.CALLBACKD_URL ?? 'http://127.0.0.1:8080' } },
});
