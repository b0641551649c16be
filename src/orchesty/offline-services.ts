import { dirname, resolve, sep } from 'node:path';
import type { Runtime } from '../loading/load';
import { createImporter, exportsOf, type HandWritten, handWrittenIn } from '../loading/modules';
import { AApplication, type ANode, CacheService, CurlSender, OAuth2Provider, TopologyRunner } from './sdk';

type Class = new (...given: unknown[]) => object;

/** The names of a constructor's parameters, or of the one that it inherits. Types are gone by now. */
function parametersOf(made: Class): string[] {
    const written = /^\s*constructor\s*\(([^)]*)\)/m.exec(Function.prototype.toString.call(made))?.[1];
    if (written !== undefined) return written.split(',').slice(0, made.length);
    const parent = Object.getPrototypeOf(made) as Class;
    return parent.prototype instanceof AApplication ? parametersOf(parent) : [];
}

function isApplicationClass(exported: unknown): exported is Class {
    const prototype: unknown = typeof exported === 'function' ? exported.prototype : undefined;
    return prototype instanceof AApplication && 'getName' in prototype;
}

/** What a worker's index file hands to an Application's constructor, with nothing real behind it. */
export class OfflineServices {
    private readonly cached = new Map<string, string>();
    private readonly byName: readonly (readonly [RegExp, () => object])[];

    public constructor(database: object) {
        const { cached } = this;
        const redis = {
            has: (key: string) => Promise.resolve(cached.has(key)),
            get: (key: string) => Promise.resolve(cached.get(key) ?? ''),
            set: (key: string, value: string) => Promise.resolve(cached.set(key, value).has(key)),
            remove: (key: string) => Promise.resolve(cached.delete(key)),
            isLocked: () => Promise.resolve(false),
        };
        // While a node runs, every CurlSender sends through ours.
        const sender = Object.create(CurlSender.prototype) as CurlSender;
        this.byName = [
            [/provider/i, () => new OAuth2Provider('https://backend.test')],
            [/sender|curl/i, () => sender],
            [/cache/i, () => new CacheService(redis as never, sender)],
            [/redis/i, () => redis],
            [/\b_?db|database|mongo/i, () => database],
            [/runner/i, () => new TopologyRunner(sender)],
        ];
    }

    public forget(): void {
        this.cached.clear();
    }

    /** The runtime's hand-written parts, with each Application class that takes services made. An exported instance wins. */
    public complete({ files, handWritten }: Runtime): HandWritten[] {
        const kindsIn = (file: string): string[] =>
            handWritten.filter((part) => part.file === file).map(({ kind }) => kind);
        const importModule = createImporter();
        const exported = files.modules
            .filter((file) => kindsIn(file).length === 0 || kindsIn(file).includes('application'))
            .flatMap((file) => Array.from(exportsOf(importModule(file)), (value) => ({ file, value })));
        const instances = exported.flatMap(({ file, value }) =>
            value instanceof AApplication ? handWrittenIn(value, file) : [],
        );
        const made = exported.flatMap(({ file, value }) =>
            isApplicationClass(value) ? handWrittenIn(this.make(value), file) : [],
        );
        return [...handWritten, ...made.filter(({ name }) => instances.every((own) => own.name !== name))];
    }

    private make(made: Class): object | undefined {
        const makers = parametersOf(made).map((name) => this.byName.find(([pattern]) => pattern.test(name))?.[1]);
        if (makers.length === 0 || makers.includes(undefined)) return undefined;
        return new made(...makers.map((maker) => maker?.()));
    }
}

function foldersInCommon(left: string, right: string): number {
    const [one = [], other = []] = [left, right].map((file) => dirname(resolve(file)).split(sep));
    const parting = one.findIndex((folder, depth) => folder !== other[depth]);
    return parting < 0 ? one.length : parting;
}

/** Gives an application to each node that has none, as a worker's index file does: the nearest, and of those a preferred one. */
export function attachApplication(exported: readonly HandWritten[], preferred: ReadonlySet<string | undefined>): void {
    const applications = exported.filter(({ kind }) => kind === 'application');
    for (const { kind, instance, file } of exported) {
        const node = instance as ANode;
        if (kind === 'application' || node.getApplicationName() !== '') continue;
        const rank = (application: HandWritten): number =>
            2 * foldersInCommon(application.file, file) + Number(preferred.has(application.name));
        const [nearest] = applications.toSorted((left, right) => rank(right) - rank(left));
        if (nearest !== undefined) node.setApplication(nearest.instance as AApplication);
    }
}
