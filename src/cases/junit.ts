import { escapeXml } from '../language/xml';
import type { CaseResult } from './run';

// eslint-disable-next-line no-control-regex -- XML cannot hold these at all
const UNWRITABLE = /[\0-\x08\v\f\x0E-\x1F\uFFFE\uFFFF\p{Surrogate}]/gu;

const text = (value: string): string => escapeXml(value.replace(UNWRITABLE, '\uFFFD'));

function totals(results: readonly CaseResult[]): string {
    const seconds = results.reduce((sum, result) => sum + result.seconds, 0);
    return `tests="${results.length}" failures="${results.filter(({ faults }) => faults.length > 0).length}" time="${seconds.toFixed(3)}"`;
}

function testCase({ node, name, file, seconds, faults }: CaseResult): string {
    const opening = `    <testcase classname="${text(node)}" name="${text(name)}" file="${text(file)}" time="${seconds.toFixed(3)}"`;
    if (faults.length === 0) return `${opening}/>`;
    const summary = text(faults[0]?.split('\n')[0] ?? '');
    return `${opening}>\n      <failure message="${summary}">${text(faults.join('\n'))}</failure>\n    </testcase>`;
}

export function junitReport(results: readonly CaseResult[]): string {
    const suites = [...new Set(results.map(({ file }) => file))].flatMap((file) => {
        const own = results.filter((result) => result.file === file);
        return [`  <testsuite name="${text(file)}" ${totals(own)}>`, ...own.map(testCase), '  </testsuite>'];
    });
    return [
        '<?xml version="1.0" encoding="UTF-8"?>',
        `<testsuites ${totals(results)}>`,
        ...suites,
        '</testsuites>',
        '',
    ].join('\n');
}
