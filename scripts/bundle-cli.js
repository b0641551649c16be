// Joins the command's compiled modules and zod in one file. The other packages stay where they are.
const { readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { build } = require('esbuild');

// A user's module that requires the library must get the bundle's classes, and not a second copy of them.
const ENTRY = `
const library = require('node:path').join(__dirname, '../index.js');
require.cache[library] = { id: library, filename: library, loaded: true, get exports() { return require('../index.js'); } };
require('./program.js');`;

const folder = join(__dirname, '../dist/cli');
const zod = dirname(require.resolve('zod/package.json'));

// Half of zod's hundred files are its messages in other languages. Those load when a user's module asks for one.
const LOCALES = Object.keys(require('zod/v4/locales'))
    .map((name) => `export const ${name} = () => require('zod/v4/locales').${name}();`)
    .join('\n');

const withZod = {
    name: 'zod',
    setup(bundling) {
        bundling.onResolve({ filter: /^zod$/ }, () => ({ path: join(zod, 'index.js') }));
        bundling.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: LOCALES }));
    },
};

build({
    absWorkingDir: join(folder, '..'),
    stdin: { contents: ENTRY, resolveDir: folder },
    // Modules find the package's files from `__dirname`, so it must stand as deep as they do.
    outfile: join(folder, 'bundle.js'),
    bundle: true,
    platform: 'node',
    packages: 'external',
    plugins: [withZod],
    // V8 reads all of it at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    banner: { js: `/*! Includes zod.\n${readFileSync(join(zod, 'LICENSE'), 'utf8')}*/` },
}).catch(() => (process.exitCode = 1));
