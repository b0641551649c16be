import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { CaseResult } from '../../cases/run';
import { CASES } from '../../config/files';
import { connectorsOf, print, tell } from '../common';
import { collect } from '../options';

interface TestOptions {
    readonly junit?: string;
    readonly against?: string[];
}

export function declare(program: Command): void {
    program
        .command('test')
        .description('run the test cases in NAME.test.json and NAME.test.yaml, offline')
        .argument('[filter...]', 'test files, nodes, or words from the names of test cases')
        .option('--junit <file>', 'also write a JUnit report')
        .option(
            '--against <module>',
            'compare with the hand-written nodes of a module or folder; may be repeated',
            collect,
        )
        .action((filters: string[], options: TestOptions, command: Command) => {
            const path = connectorsOf(command);
            // A file of cases holds no configuration, so its folder's is meant.
            const isCases = CASES.test(path);
            return isCases ? test(dirname(path), [path, ...filters], options) : test(path, filters, options);
        });
}

function resultText({ node, name, place, faults }: CaseResult): string {
    if (faults.length === 0) return `pass  ${node}: ${name}`;
    return `FAIL  ${node}: ${name} (${place()})\n${faults.join('\n').replace(/^/gm, '      ')}`;
}

async function test(connectors: string, filters: string[], { junit, against = [] }: TestOptions): Promise<void> {
    // Before the SDK loads, since it reads its variables then.
    (require('../../cases/seal') as typeof import('../../cases/seal')).sealProcess({});
    const { runCases } = require('../../cases/run') as typeof import('../../cases/run');
    const results: CaseResult[] = [];
    const skipped = new Set<string>();
    const unmatched: string[] = [];
    const onSkipped = (node: string): void => void skipped.add(node);
    const onUnmatched = (filter: string): void => void unmatched.push(filter);
    for await (const result of runCases({ connectors, filters, against, onSkipped, onUnmatched })) {
        results.push(result);
        print(resultText(result));
    }
    if (junit !== undefined) {
        const { junitReport } = require('../../cases/junit') as typeof import('../../cases/junit');
        mkdirSync(dirname(junit), { recursive: true });
        writeFileSync(junit, junitReport(results));
    }
    if (skipped.size > 0)
        tell(
            `Not compared, since --against has no node of the same name and the cases name no "twin": ${[...skipped].join(', ')}.`,
        );
    const hasNone = results.length + skipped.size === 0;
    const idle = hasNone && unmatched.length === 0 ? filters : unmatched;
    if (idle.length > 0) tell(`No test case matches ${idle.map((filter) => `"${filter}"`).join(' or ')}.`);
    else if (hasNone)
        tell(`There are no cases for ${connectors}. Write NAME.test.json beside a connector, or use call --record.`);
    const failed = results.filter(({ faults }) => faults.length > 0).length;
    print(`${results.length - failed} passed, ${failed} failed`);
    if (failed > 0 || idle.length > 0 || results.length === 0) process.exitCode = 1;
}
