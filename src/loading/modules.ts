import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../base/errors';
import type { Problem } from '../config/problems';
import * as extensionApi from './extension-api';
import { isExtension, type Registry } from './registry';

/** A hand-written node or application that a module exports. The host knows what to do with it. */
export interface HandWritten {
    readonly name: string;
    readonly kind: 'connector' | 'batch' | 'custom' | 'application';
    readonly instance: object;
    readonly file: string;
}

// Its own declarations are those of an ES module, which CommonJS cannot import.
interface Jiti {
    readonly createJiti: (parent: string, options: object) => Loader;
}

interface Loader {
    /** Node's own. */
    readonly cache: Record<string, unknown>;
    resolve(file: string): string;
    evalModule(source: string, options: { id: string; filename: string; cache: Modules }): Exports;
    transform(options: object): string;
}

type Exports = Record<string, unknown>;
/** The modules of one load, by their paths. */
type Modules = Record<string, { readonly exports: Exports; readonly loaded: boolean }>;

// By name, so that `check` can tell them apart without loading the SDK itself.
const KINDS: Readonly<Record<string, HandWritten['kind']>> = {
    AConnector: 'connector',
    ABatchNode: 'batch',
    ACommonNode: 'custom',
    AApplication: 'application',
};

/**
 * Without reflect-metadata, jiti puts `(t) => t` in the place of a metadata decorator. On a method, what that returns
 * replaces the descriptor, and a decorator such as the SDK's `validate` then finds no method.
 */
const NO_METADATA = /(Reflect\.metadata\?\.\("design:.*?\)) \|\| \(\(t\) => t\)/g;

/** jiti leaves plain CommonJS to Node, which would keep it from one load to the next. */
const inNodesCache = new Set<string>();

/**
 * Gives a function that loads TypeScript and JavaScript modules afresh, each once however many others import it.
 * They share our copy of the library and of its packages.
 */
export function createImporter(): (file: string) => Exports {
    const { createJiti } = require('jiti') as Jiti;
    const sdk = /^@orchesty\//;
    const virtualModules = new Proxy<Record<string, unknown>>(
        { 'orchesty-effects': extensionApi, zod: require('zod') as unknown },
        {
            has: (known, id: string) => id in known || sdk.test(id),
            get: (known, id: string) => known[id] ?? (require(id) as unknown),
        },
    );
    const plain = createJiti(__filename, {});
    const transform = (options: object): object => ({
        code: plain.transform(options).replace(NO_METADATA, '$1 || (() => {})'),
    });
    const jiti = createJiti(__filename, { moduleCache: false, fsCache: false, transform, virtualModules });
    for (const path of inNodesCache) Reflect.deleteProperty(plain.cache, path);
    inNodesCache.clear();
    const cache: Modules = {};
    const before = new Set(Object.keys(plain.cache));
    return (file) => {
        const filename = jiti.resolve(resolve(file));
        if (!before.has(filename)) inNodesCache.add(filename);
        try {
            return (
                cache[filename]?.exports ??
                jiti.evalModule(readFileSync(filename, 'utf8'), { id: filename, filename, cache })
            );
        } catch (error) {
            // What has thrown must throw again, at its own line.
            for (const path in cache) if (cache[path]?.loaded !== true) Reflect.deleteProperty(cache, path);
            throw error;
        }
    };
}

/** Adds the extensions that `files` export to `registry`, and gives their hand-written nodes and applications. */
export function loadModules(files: readonly string[], registry: Registry, problems: Problem[]): HandWritten[] {
    const found: HandWritten[] = [];
    let importModule: ReturnType<typeof createImporter> | undefined;
    for (const file of files) {
        try {
            const exports = [...exportsOf((importModule ??= createImporter())(file))];
            for (const exported of exports) {
                if (isExtension(exported)) registry.add(exported);
                if (isClass(exported)) {
                    if (exports.some((other) => (other as object | null | undefined)?.constructor === exported))
                        continue;
                    if (exported.length > 0 && !exports.some((other) => other instanceof exported)) {
                        const message = `${exported.name} takes constructor arguments, so it is not registered. Export an instance of it.`;
                        problems.push({ severity: 'warning', file, line: 1, column: 1, message });
                    }
                }
                found.push(...handWrittenIn(exported, file).filter((own) => isNew(own, exported, found)));
            }
        } catch (error) {
            problems.push({
                severity: 'error',
                file,
                ...positionOf(error, file),
                message: messageOf(error).split('\n')[0] ?? '',
            });
        }
    }
    return found;
}

/** False for what an index exports again. It throws when another node has the name. */
function isNew({ kind, name, instance }: HandWritten, exported: unknown, found: readonly HandWritten[]): boolean {
    const other = found.find((earlier) => earlier.kind === kind && earlier.name === name);
    if (other === undefined) return true;
    if (other.instance === exported || (isClass(exported) && other.instance.constructor === instance.constructor))
        return false;
    const what = kind === 'custom' ? 'custom node' : kind;
    throw new Error(`The ${what} "${name}" is already exported by ${other.file}. Export it once.`);
}

export function exportsOf(module: Exports): Set<unknown> {
    // jiti makes a module answer for its default export, which would then count twice.
    return new Set([Object.hasOwn(module, 'default') ? [] : module, ...Object.values(module)].flat());
}

function kindOf(prototype: unknown): HandWritten['kind'] | undefined {
    if (typeof prototype !== 'object' || prototype === null) return undefined;
    const name = Object.hasOwn(prototype, 'constructor') ? prototype.constructor.name : '';
    return Object.hasOwn(KINDS, name) ? KINDS[name] : kindOf(Object.getPrototypeOf(prototype));
}

function concreteKindOf(prototype: unknown): HandWritten['kind'] | undefined {
    return typeof (prototype as { getName?: unknown } | null | undefined)?.getName === 'function'
        ? kindOf(prototype)
        : undefined;
}

/** A concrete class of a node or an application. */
function isClass(exported: unknown): exported is new (...args: never[]) => unknown {
    return typeof exported === 'function' && concreteKindOf(exported.prototype) !== undefined;
}

/** An instance, or a class that is concrete and takes no arguments. */
export function handWrittenIn(exported: unknown, file: string): HandWritten[] {
    const instance = (isClass(exported) && exported.length === 0 ? new exported() : exported) as { getName(): string };
    const kind = concreteKindOf(instance);
    return kind === undefined ? [] : [{ name: instance.getName(), kind, instance, file }];
}

function positionOf(error: unknown, file: string): { line: number; column: number } {
    const text = `${messageOf(error)}\n${(error as { stack?: string } | undefined)?.stack ?? ''}`;
    const [, line = '1', column = '1'] = /^:(\d+):(\d+)/.exec(text.split(resolve(file))[1] ?? '') ?? [];
    return { line: Number(line), column: Math.max(1, Number(column)) };
}
