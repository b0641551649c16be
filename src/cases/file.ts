import { existsSync } from 'node:fs';
import { Secrets } from '../base/secrets';
import type { Environment } from '../base/settings';
import { type Document, readDocument } from '../config/document';
import { type Problem, ProblemsError } from '../config/problems';
import { Site } from '../config/site';
import { isRecord, type Value } from '../language/value';
import { mapTexts } from '../runtime/redact';
import { type Case, caseFileSchema } from './schema';
import type { UnsetValue } from './stand-ins';

export const CONFIGURED_VALUE = /\$\((?:env|file):[^()]+\)/g;
const ENDING = /\.(?:jsonc?|ya?ml)$/i;

export interface PlacedCase extends Case {
    /** `file:line`. Finding it takes a second parse, so only a failure asks. */
    readonly place: () => string;
    /** Counts from 1. */
    readonly position: number;
}

export interface CaseFile {
    readonly environment: Environment;
    readonly cases: readonly PlacedCase[];
    /** The values of the `$(env:…)` and `$(file:…)` in it. */
    readonly secrets: Secrets;
    /** Replaces each `$(env:…)` and `$(file:…)` with what the configuration gets for it in a test. */
    readonly expand: <Expanded extends Value>(value: Expanded) => Expanded;
}

/** `value` with the name of each field passed through `change`. */
export function mapNames<Mapped extends Value>(value: Mapped, change: (name: string) => string): Mapped {
    if (Array.isArray(value)) return value.map((item) => mapNames(item, change)) as Mapped;
    if (!isRecord(value)) return value;
    const fields = Object.entries(value).map(([name, item]) => [change(name), mapNames(item, change)]);
    return Object.fromEntries(fields) as Mapped;
}

export function isCaseFileName(name: string): boolean {
    return ENDING.test(name);
}

/** The cases of `crm.json` are in `crm.test.json`, or in a file with another ending, if one exists. */
export function caseFilesOf(connectorFile: string): string[] {
    return ['json', 'jsonc', 'yaml', 'yml']
        .map((ending) => `${connectorFile.replace(/\.\w+$/, '')}.test.${ending}`)
        .filter((file) => existsSync(file));
}

/** The real environment plays no part, so a case gives one result everywhere. Throws a `ProblemsError`. */
export function readCases(source: string | Document, whenUnset: UnsetValue): CaseFile {
    const document = typeof source === 'string' ? readDocument(source) : source;
    const problems: Problem[] = [];
    const secrets = new Secrets();
    const siteWith = (environment: Environment): Site =>
        new Site(document, { environment, secrets, problems, whenUnset });
    const environment = siteWith({}).read(caseFileSchema, document.value)?.env ?? {};
    if (problems.length > 0) throw new ProblemsError(problems);
    const site = siteWith(environment);
    const expandText = (text: string): string => text.replace(CONFIGURED_VALUE, (label) => site.setting(label));
    const expand: CaseFile['expand'] = (value) => mapNames(mapTexts(value, expandText), expandText);
    const cases = site.read(caseFileSchema, expand(document.value))?.cases ?? [];
    cases.forEach(({ callback, deadline, continues, event }, index) => {
        if (continues && index === 0)
            site.at('cases', 0, 'continues').error('The first case has none before it to continue.', 'key');
        if (event !== undefined && (callback !== undefined || deadline))
            site.at('cases', index, 'event').error('A case with an "event" has no "callback" or "deadline".', 'key');
        if (callback !== undefined && deadline)
            site.at('cases', index, 'deadline').error(
                'A wait ends by its "callback" or by its "deadline", not by both.',
                'key',
            );
    });
    if (problems.length > 0) throw new ProblemsError(problems);
    const placed = cases.map((item, index) => ({
        ...item,
        position: index + 1,
        place: () => `${document.file}:${site.at('cases', index).place.line}`,
    }));
    return { environment, cases: placed, secrets, expand };
}
