import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../base/errors';
import { findConnectorFiles } from '../config/files';
import { stringifyJson } from '../language/json';
import { Bench } from './bench';
import { type CaseFile, caseFilesOf, isCaseFileName, type PlacedCase, readCases } from './file';
import { unsetValuesIn } from './stand-ins';

export interface CaseResult {
    readonly file: string;
    readonly place: () => string;
    readonly node: string;
    readonly name: string;
    readonly seconds: number;
    /** Empty when it passed. */
    readonly faults: readonly string[];
}

export interface TestOptions {
    readonly connectors: string;
    /** Files of cases, node names, or parts of case names. Empty runs all. */
    readonly filters: readonly string[];
    /** Modules of hand-written nodes to compare with, in place of the cases' expectations. */
    readonly against: readonly string[];
    /** Told of each node that is left out, since `against` has no twin for it. */
    readonly onSkipped: (node: string) => void;
    /** Told at the end of each node or word that names no case. */
    readonly onUnmatched: (filter: string) => void;
}

function isNamedBy({ node, name }: PlacedCase, word: string): boolean {
    return node === word || name.toLowerCase().includes(word.toLowerCase());
}

/** Those that `words` name, and the ones that they continue. */
function choose(cases: readonly PlacedCase[], words: readonly string[]): PlacedCase[] {
    let isNeeded = false;
    const backwards = cases.toReversed().filter((item) => {
        const isChosen = isNeeded || words.length === 0 || words.some((word) => isNamedBy(item, word));
        isNeeded = isChosen && item.continues === true;
        return isChosen;
    });
    return backwards.reverse();
}

/** A folder stands for the files of cases in it, and a configuration file for those beside it. */
function caseFilesAt(path: string): string[] {
    if (!existsSync(path)) return [path];
    const { cases, documents, modules } = findConnectorFiles([path]);
    if (documents[0] !== path && modules[0] !== path) return cases;
    const beside = caseFilesOf(path);
    return beside.length > 0 ? beside : [path];
}

/** Seals the process. Throws when the configuration has mistakes; a file of cases that has some counts as a failure. */
export async function* runCases(options: TestOptions): AsyncGenerator<CaseResult> {
    const { connectors, filters } = options;
    const isPath = (filter: string): boolean =>
        (/[/\\]/.test(filter) || filter === connectors || isCaseFileName(filter)) && existsSync(filter);
    const isFile = (filter: string): boolean => isPath(filter) || /\.test\.\w+$/.test(filter);
    const words = filters.filter((filter) => !isFile(filter));
    const unsetValue = unsetValuesIn(connectors);
    const files = filters.some(isFile)
        ? filters.filter(isFile).flatMap(caseFilesAt)
        : caseFilesAt(connectors).filter((file) => file !== connectors);
    let unmatched = words;
    let bench: Bench | undefined;
    try {
        for (const file of new Set(files)) {
            let read: CaseFile;
            try {
                read = readCases(file, unsetValue);
            } catch (error) {
                yield {
                    file,
                    place: () => file,
                    node: basename(file),
                    name: 'the file can be read',
                    seconds: 0,
                    faults: [messageOf(error)],
                };
                continue;
            }
            const chosen = choose(read.cases, words);
            unmatched = unmatched.filter((word) => !chosen.some((item) => isNamedBy(item, word)));
            for (const item of chosen) {
                if (bench === undefined || stringifyJson(bench.environment) !== stringifyJson(read.environment)) {
                    await bench?.close();
                    bench = new Bench(connectors, options.against, read.environment, unsetValue);
                }
                const startedAt = performance.now();
                const faults = await bench.run(item, read, chosen).catch((error: unknown) => [messageOf(error)]);
                if (faults === undefined) options.onSkipped(item.node);
                else
                    yield {
                        file,
                        place: item.place,
                        node: item.node,
                        name: item.name,
                        seconds: (performance.now() - startedAt) / 1000,
                        faults,
                    };
            }
        }
        for (const word of unmatched) options.onUnmatched(word);
    } finally {
        await bench?.close();
    }
}
