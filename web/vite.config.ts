import { relative, resolve } from 'node:path';
import { defaultClientConditions, defineConfig, type Plugin } from 'vite';

// The build is the same whatever starts it, and tests set this to something else.
process.env.NODE_ENV = 'production';

const root = resolve(import.meta.dirname, '..');

/** Tells infra/bootstrap.mjs which of the project's other files make a build stale. */
const listImports: Plugin = {
  name: 'list-imports',
  generateBundle() {
    const paths = [...this.getModuleIds()].map((id) => relative(root, id)).filter((path) => /^(core|api)\//.test(path));
    this.emitFile({ type: 'asset', fileName: '.imports', source: paths.join('\n') });
  },
};

export default defineConfig({
  plugins: [listImports],
  logLevel: 'warn',
  builder: {},
  environments: {
    // The report as a file is drawn in Node, where none of the dashboard's libraries is installed.
    ssr: {
      resolve: { noExternal: true },
      keepProcessEnv: false,
      build: { ssr: 'report/html-report.tsx', outDir: resolve(root, 'dist/report'), target: 'node20.19', minify: true },
    },
  },
  // The Markdown parser's build for workers decodes entities without innerHTML, which the page's policy forbids.
  resolve: { conditions: ['worker', ...defaultClientConditions] },
  build: {
    outDir: resolve(root, 'dist/web'),
    emptyOutDir: true,
    target: ['chrome123', 'firefox128', 'safari17.5'],
    // The policy allows no data: URL.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    // Libraries carry directives for React's servers, which mean nothing here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: 'licenses.md' },
  },
});
