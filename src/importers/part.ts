import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { type Document, readDocument } from '../config/document';
import { ProblemsError } from '../config/problems';
import { toText } from '../language/json';
import type { StructurePath } from '../language/structure';
import { getField, getMember, isAbsent, isNumeric, isRecord, type Value } from '../language/value';

interface Layer {
    readonly document: Document;
    readonly path: StructurePath;
    readonly value: Value | undefined;
}

const LONGEST_CHAIN = 50;

/** The files of one description, and what the user must be told about them. */
export class Reading {
    private readonly documents = new Map<string, Document>();
    private readonly places = new Map<string, { first: Layer; all: Set<string> }>();
    private readonly identities = new Map<Value | undefined, object>();

    public constructor(private readonly followsFiles: boolean) {}

    public identityOf(value: Value | undefined): object {
        const identity = this.identities.get(value) ?? {};
        this.identities.set(value, identity);
        return identity;
    }

    public root(document: Document): Part {
        this.documents.set(resolve(document.file), document);
        return new Part(this, [{ document, path: [], value: document.value }]);
    }

    /** Each sentence once, at its first place. */
    public get notes(): string[] {
        return Array.from(this.places, ([message, { first, all }]) => {
            const { line, column } = first.document.locate(first.path, 'key');
            const more = all.size > 1 ? ` (${all.size} places)` : '';
            return `${first.document.file}:${line}:${column} ${message}${more}`;
        });
    }

    public note(layer: Layer, message: string): void {
        const places = this.places.get(message) ?? { first: layer, all: new Set() };
        this.places.set(message, places);
        places.all.add(`${layer.document.file}#${layer.path.join('/')}`);
    }

    /** `start`, and then what its `$ref` leads to, step by step. */
    public follow(start: Layer): Part {
        const layers: [Layer, ...Layer[]] = [start];
        for (let layer = start; ;) {
            const reference = getField(layer.value, '$ref');
            if (typeof reference !== 'string') return new Part(this, layers);
            const target =
                layers.length > LONGEST_CHAIN ? 'only leads to other references.' : this.target(layer, reference);
            if (typeof target === 'string') {
                this.note(layer, `The reference "${reference}" ${target}`);
                return new Part(this, layers, true);
            }
            layers.push((layer = target));
        }
    }

    /** The target, or why there is none. */
    private target(from: Layer, reference: string): Layer | string {
        const [file = '', pointer = ''] = reference.split('#').map((part) => unescape(part));
        let { document } = from;
        if (/^(?:[a-z][a-z\d+.-]*:|[/\\])/i.test(file)) return 'is not followed: only files with a relative path are.';
        if (file !== '') {
            const path = join(dirname(document.file), file);
            const known = this.documents.get(resolve(path));
            if (known === undefined && !this.followsFiles) return 'is in another file. --follow-refs reads it.';
            if (known === undefined && !isDocument(path)) return 'names no JSON or YAML file.';
            document = known ?? readDocument(path);
            this.documents.set(resolve(path), document);
        }
        const [anchor, ...steps] = pointer.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
        const value = steps.reduce<Value | undefined>(getMember, document.value);
        if (anchor !== '' || value === undefined) return 'leads nowhere.';
        return { document, value, path: steps };
    }
}

function isDocument(path: string): boolean {
    return /^[^\0]*\.(json|ya?ml)$/i.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

/** A value of the description, read through its references. A key beside a `$ref` wins; a wrong type reads as absent. */
export class Part {
    public constructor(
        private readonly reading: Reading,
        private readonly layers: readonly [Layer, ...Layer[]],
        /** Its reference could not be followed, which has been noted. */
        public readonly isBroken = false,
    ) {}

    /** What the references end at, and so the identity of a shared part. */
    public get value(): Value | undefined {
        return this.layers.at(-1)?.value;
    }

    /** The last step of the path to it, such as a schema's name. */
    public get key(): string {
        return String(this.layers.at(-1)?.path.at(-1) ?? '');
    }

    public get exists(): boolean {
        return !isAbsent(this.value);
    }

    /** The same for every part that leads to this value in one reading. */
    public get identity(): object {
        return this.reading.identityOf(this.value);
    }

    /** Each object along the references, with only its own keys. */
    public get steps(): Part[] {
        return this.layers.length === 1 && !this.isBroken
            ? [this]
            : this.layers.map((layer) => new Part(this.reading, [layer]));
    }

    public raw(key: string | number): Value | undefined {
        return getField(this.layerWith(key).value, key);
    }

    public at(key: string | number): Part {
        const { document, path, value } = this.layerWith(key);
        return this.reading.follow({ document, path: path.concat(key), value: getField(value, key) });
    }

    public text(key: string): string | undefined {
        const value = this.raw(key);
        return (typeof value === 'string' || isNumeric(value)) && value !== '' ? toText(value) : undefined;
    }

    public flag(key: string): boolean | undefined {
        const word = toText(this.raw(key)).toLowerCase();
        return word === 'true' ? true : word === 'false' ? false : undefined;
    }

    /** A list of words, or the one word given. */
    public words(key: string): string[] {
        const value = this.raw(key);
        return (Array.isArray(value) ? value : [value]).filter((word) => typeof word === 'string');
    }

    public keys(): string[] {
        const keys = this.layers.flatMap(({ value }) => (isRecord(value) ? Object.keys(value) : []));
        return [...new Set(keys)].filter((key) => key !== '$ref');
    }

    /** Those of the list under `key`, which most parts lack. */
    public itemsAt(key: string): Part[] {
        return this.raw(key) === undefined ? [] : this.at(key).items();
    }

    public items(): Part[] {
        const { value } = this;
        if (this.exists && !this.isBroken && !Array.isArray(value))
            this.note(`"${this.key}" should be a list, and is left out.`);
        return Array.isArray(value) ? value.map((_, index) => this.at(index)) : [];
    }

    public note(message: string): void {
        this.reading.note(this.layers[0], message);
    }

    public refuse(message: string): never {
        const { document, path } = this.layers[0];
        throw new ProblemsError([{ severity: 'error', file: document.file, ...document.locate(path), message }]);
    }

    private layerWith(key: string | number): Layer {
        const { layers } = this;
        return (layers.length > 1 && layers.find(({ value }) => getField(value, key) !== undefined)) || layers[0];
    }
}
