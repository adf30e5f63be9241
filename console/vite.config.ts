import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  // The service may be under any path, which it puts into the page as it serves it.
  base: './',
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    // These are the first versions that support light-dark().
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    // The bundled libraries are not dependencies of the package, so their licences are shipped with the bundle.
    license: { fileName: 'licenses.md' },
  },
  server: { proxy: { '^/(v1|statusz)': process.env.CALLBACKD_URL ?? 'http://127.0.0.1:8080' } },
});
