import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { EffectError, messageOf, SourceError } from '../base/errors';
import type { Secrets } from '../base/secrets';
import { cloudTenant, type Environment } from '../base/settings';
import { compileExpression } from '../language/expression';
import { compilePath } from '../language/path';
import { EMPTY_SCOPE, type Names, NO_NAMES, type Reader } from '../language/scope';
import { compileStructure, type StructurePath } from '../language/structure';
import { compileTemplate, type ConfiguredValues, Template } from '../language/template';
import type { Value } from '../language/value';
import type { Document, Within } from './document';
import type { Place } from './normalise';
import type { Problem } from './problems';
import { readTextFile } from './text-file';
import { validate } from './validate';

/** What all the places of one load share. */
export interface Loading {
    readonly environment: Environment;
    readonly secrets: Secrets;
    readonly problems: Problem[];
    /** Stands in for a variable or file that is not there and has no default, as offline tests need. */
    readonly whenUnset?: (name: string) => string;
}

/** By a load's problems, among which each of these keys is reported already. */
const LEFT_OUT = new WeakMap<Problem[], { site: Site; key: string }[]>();

/** A path from its last step back, so that going one step further copies nothing. */
interface Trail {
    readonly step: StructurePath[number];
    readonly before: Trail | undefined;
}

/**
 * A place in a configuration file, and the names that templates there may use. Its compilers never throw:
 * they report the mistake with its line and column and give a harmless stand-in, so one load finds every mistake.
 */
export class Site implements Place {
    public constructor(
        private readonly document: Document,
        private readonly loading: Loading,
        private readonly trail?: Trail,
        public readonly names: Names = NO_NAMES,
        private readonly adapt?: (template: Template, path: StructurePath) => Template,
    ) {}

    /** How a message names this place: `"timeout"`, `Item 2 of "outputs"`. */
    public get label(): string {
        const last = this.trail?.step;
        if (typeof last === 'number') return `Item ${last + 1} of "${this.trail?.before?.step ?? ''}"`;
        return last === undefined ? 'The file' : `"${last}"`;
    }

    public get place(): { file: string; line: number; column: number } {
        return { file: this.document.file, ...this.document.locate(this.steps, 'key') };
    }

    public at(...steps: StructurePath): Site {
        let { trail } = this;
        for (const step of steps) trail = { step, before: trail };
        return new Site(this.document, this.loading, trail, this.names, this.adapt);
    }

    /** Each template with placeholders within this place goes through `adapt`, with its path from here. */
    public adapting(adapt: NonNullable<Site['adapt']>): Site {
        const depth = this.steps.length;
        return new Site(this.document, this.loading, this.trail, this.names, (template, path) =>
            adapt(template, path.slice(depth)),
        );
    }

    public withNames(names: Names): Site {
        return new Site(this.document, this.loading, this.trail, names);
    }

    public error(message: string, within?: Within): void {
        const needed = / needs .*/.exec(message)?.[0] ?? '';
        const follows = LEFT_OUT.get(this.loading.problems)?.some(
            ({ site, key }) => needed.includes(`"${key}"`) && this.isWithin(site),
        );
        if (follows !== true) this.report('error', message, within);
    }

    public leaveOut(key: string): void {
        const { problems } = this.loading;
        if (!LEFT_OUT.has(problems)) LEFT_OUT.set(problems, []);
        LEFT_OUT.get(problems)?.push({ site: this, key });
    }

    public warn(message: string, within?: Within): void {
        this.report('warning', message, within);
    }

    /** A path in the configuration is relative to its file. */
    public resolvePath(path: string): string {
        return resolve(dirname(this.document.file), path);
    }

    public read<Schema extends z.ZodType>(schema: Schema, raw: Value | undefined): z.output<Schema> | undefined {
        return validate(schema, raw, this);
    }

    /** Runs `compile`, and reports here whatever it throws. */
    public attempt<Compiled>(compile: () => Compiled): Compiled | undefined {
        try {
            return compile();
        } catch (thrown) {
            for (const error of thrown instanceof AggregateError ? (thrown.errors as unknown[]) : [thrown]) {
                this.error(messageOf(error), error instanceof SourceError ? error.offset : undefined);
            }
            return undefined;
        }
    }

    public template(source: string): Template {
        if (!source.includes('$(')) return new Template(source, source === '' ? [] : [source]);
        const compiled = this.attempt(() => compileTemplate(source, this.names, this.configured));
        if (compiled !== undefined) return this.adapt?.(compiled, this.steps) ?? compiled;
        return new Template(source, [
            { source, origin: 'configuration', name: undefined, fixed: undefined, read: () => '' },
        ]);
    }

    public secret(source: string): Template {
        const template = this.template(source);
        if (template.constant !== undefined) this.loading.secrets.add(template.constant);
        return template;
    }

    public setting(source: string): string {
        const template = this.withNames(NO_NAMES).template(source);
        return this.attempt(() => template.render(EMPTY_SCOPE)) ?? '';
    }

    /** The text that `source` gives here, or none. It reports nothing, for a source that is compiled later. */
    public peek(source: string): string {
        const quiet = new Site(this.document, { ...this.loading, problems: [], whenUnset: undefined });
        return quiet.template(source).constant ?? '';
    }

    public structure(shape: Value): Reader {
        return compileStructure(shape, (source, path) => this.at(...path).template(source));
    }

    public expression(source: string): Reader {
        return this.attempt(() => compileExpression(source, this.names)) ?? ((): Value => null);
    }

    public path(source: string): (value: Value) => Value | undefined {
        return this.attempt(() => compilePath(source)) ?? ((): Value => null);
    }

    private isWithin(other: Site): boolean {
        const { steps } = this;
        return this.document === other.document && other.steps.every((step, index) => step === steps[index]);
    }

    private get steps(): StructurePath {
        const steps = [];
        for (let { trail } = this; trail !== undefined; trail = trail.before) steps.push(trail.step);
        return steps.reverse();
    }

    private get configured(): ConfiguredValues {
        return (kind, argument, offset) => {
            const end = kind === 'env' ? argument.indexOf(':-') : -1;
            const name = end < 0 ? argument : argument.slice(0, end);
            const fallback = end < 0 ? undefined : argument.slice(end + 2);
            if (name === '') throw new SourceError(`"$(${kind}:)" names nothing.`);
            if (kind === 'env' && name === 'TENANT_ID' && cloudTenant(this.loading.environment) !== undefined) {
                const fix = 'If it is the tenant of another system, give the variable another name.';
                this.warn(
                    `Without WORKER_API_HOST, TENANT_ID also points the worker at Orchesty's cloud. ${fix}`,
                    offset,
                );
            }
            const variable = kind === 'env' ? this.loading.environment[name] : undefined;
            let value: string;
            try {
                value = kind === 'env' ? (variable ?? '') : this.readFile(name);
                // A blank line in .env must not pass for a credential.
                if (value === '' && fallback !== undefined) return fallback;
                if (value === '')
                    throw new Error(
                        kind === 'env' ? `The environment variable ${name} is not set.` : `${name} is empty.`,
                    );
            } catch (error) {
                if (this.loading.whenUnset === undefined) return this.missing(messageOf(error), offset);
                value = this.loading.whenUnset(name);
            }
            if (value === variable) this.loading.secrets.addVariable(name, value);
            else this.loading.secrets.add(value, `$(${kind}:${name})`);
            return value;
        };
    }

    private missing(cause: string, offset: number): () => never {
        this.warn(`${cause} Whatever needs it will fail.`, offset);
        return () => {
            throw new EffectError('configuration', cause);
        };
    }

    private readFile(path: string): string {
        return readTextFile(this.resolvePath(path)).replace(/\r?\n$/, '');
    }

    private report(severity: Problem['severity'], message: string, within: Within): void {
        const { file } = this.document;
        const position = this.document.locate(this.steps, within);
        this.loading.problems.push({ severity, file, ...position, message: this.loading.secrets.mask(message) });
    }
}
