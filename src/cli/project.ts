import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { EffectError, systemCodeOf } from '../base/errors';

const PACKAGE = 'orchesty-effects';
const ROOT = join(__dirname, '../..');
const TEMPLATES = join(ROOT, 'templates');

interface Lock {
    readonly packages?: Readonly<Record<string, { readonly resolved?: string } | undefined>>;
}

const asFile = (path: string): string => `file:${path.replaceAll(sep, '/')}`;

/** The package is in no registry. npm's own record says which repository or tarball this copy came from; else it is the copy itself. */
export function installedFrom(root = ROOT): string {
    const lock = join(dirname(root), '.package-lock.json');
    const origin = existsSync(lock)
        ? (JSON.parse(readFileSync(lock, 'utf8')) as Lock).packages?.[`node_modules/${basename(root)}`]?.resolved
        : undefined;
    if (origin === undefined) return asFile(root);
    // A token in the URL must not end up in the new project's repository.
    if (!origin.startsWith('file:')) return origin.replace(/^((?:git\+)?https?:\/\/)[^/]*@/, '$1');
    const path = resolve(root, '../..', origin.slice('file:'.length));
    return asFile(existsSync(path) ? path : root);
}

function manifest(folder: string, dependency: string): string {
    const name = basename(resolve(folder))
        .toLowerCase()
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .replace(/[^a-z0-9.-]+/g, '-')
        .replace(/^[.-]+|-+$/g, '');
    const own = ['package.json', 'dist', 'schema.json'].map((file) => `${PACKAGE}/${file}`).join(' ');
    const image = name || 'connectors';
    const scripts = {
        start: `${PACKAGE} serve`,
        dev: `${PACKAGE} dev`,
        check: `${PACKAGE} check topologies`,
        test: `${PACKAGE} test`,
        image: `tar -czf ${PACKAGE}.tgz -C node_modules ${own} && docker build -t ${image} .`,
    };
    return `${JSON.stringify({ name: image, private: true, engines: { node: '>=20.19' }, scripts, dependencies: { [PACKAGE]: dependency } }, undefined, 2)}\n`;
}

/** Writes each file that is not there yet. */
export function createProject(folder: string): { written: string[]; kept: string[]; dependency: string } {
    if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
        throw new EffectError('input', `"${folder}" is a file, not a folder.`);
    const dependency = installedFrom();
    const names = readdirSync(TEMPLATES, { recursive: true, encoding: 'utf8' }).filter((name) =>
        statSync(join(TEMPLATES, name)).isFile(),
    );
    // npm leaves a .gitignore out of a package, so a template spells a leading dot as "_".
    const templates = names
        .sort()
        .map((name) => [name.replace(/^_/, '.'), readFileSync(join(TEMPLATES, name), 'utf8')] as const);
    const [written, kept]: [string[], string[]] = [[], []];
    for (const [name, text] of [['package.json', manifest(folder, dependency)] as const, ...templates]) {
        const path = join(folder, name);
        mkdirSync(dirname(path), { recursive: true });
        try {
            writeFileSync(path, text, { flag: 'wx' });
            written.push(path);
        } catch (error) {
            if (systemCodeOf(error) !== 'EEXIST') throw error;
            kept.push(path);
        }
    }
    return { written, kept, dependency };
}
