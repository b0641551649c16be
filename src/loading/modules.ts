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
    (file: string): Record<string, unknown>;
    transform(options: object): string;
}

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

/** Loads a TypeScript or JavaScript module afresh. It shares our copy of the library and of its packages. */
export function importModule(file: string): Record<string, unknown> {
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
    return createJiti(__filename, { moduleCache: false, fsCache: false, transform, virtualModules })(resolve(file));
}

/** Adds the extensions that `files` export to `registry`, and gives their hand-written nodes and applications. */
export function loadModules(files: readonly string[], registry: Registry, problems: Problem[]): HandWritten[] {
    const found: HandWritten[] = [];
    for (const file of files) {
        try {
            const exports = [...exportsOf(importModule(file))];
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

/** False for a class that an index exports again. It throws when another node has the name. */
function isNew({ kind, name }: HandWritten, exported: unknown, found: readonly HandWritten[]): boolean {
    const other = found.find((earlier) => earlier.kind === kind && earlier.name === name);
    if (other === undefined) return true;
    // Each module is loaded apart, so only its text shows that it is the same class.
    if (isClass(exported) && String(other.instance.constructor) === String(exported)) return false;
    const what = kind === 'custom' ? 'custom node' : kind;
    throw new Error(`The ${what} "${name}" is already exported by ${other.file}. Export it once.`);
}

export function exportsOf(module: Record<string, unknown>): Set<unknown> {
    return new Set([module, ...Object.values(module)].flat());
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
