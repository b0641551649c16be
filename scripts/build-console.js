// Bundles the console's page into dist/, where the console's server reads it.
const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { buildSync } = require('esbuild');

const licence = readFileSync(join(dirname(require.resolve('preact/package.json')), 'LICENSE'), 'utf8');

buildSync({
    absWorkingDir: join(__dirname, '..'),
    entryPoints: ['main.tsx', 'style.css', 'icon.svg'].map((name) => `src/console/page/${name}`),
    outdir: 'dist/console/public',
    bundle: true,
    minify: true,
    loader: { '.svg': 'copy' },
    banner: { js: `/*! Includes Preact.\n${licence}*/` },
});
