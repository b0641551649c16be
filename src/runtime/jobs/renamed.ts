import { HEADER } from '../running/headers';
import type { JobContext } from './context';
import { type Failed, parseDone } from './outcome';
import type { Plan } from './plan';
import type { Part } from './records';

const QUESTION = 'renamed';

/** The steps that must not run twice. A job that is put aside stores them, to tell a renamed one from a removed one. */
export function recordedPaths({ byPath }: Plan): string[] {
    return [...byPath.values()].filter(({ records }) => records).map(({ path }) => path);
}

function pathOf(name: string): string {
    return name.replace(/\[\d+\]| .*/g, '').slice(1);
}

/** Holds a job whose configuration has lost a step, if that would send its write again or leave out its undo. */
export function renamedStep({ plan, steps }: JobContext, part: Part): Failed | undefined {
    if (part.rows.size + part.earlier.length === 0 || steps.get(QUESTION)?.isWaived) return undefined;
    steps.delete(QUESTION);
    const lives = [part.rows, ...part.earlier];
    const known = (lives.at(-1)?.get('saved') ?? '').split(' ');
    const hasNew = recordedPaths(plan).some((path) => !known.includes(path));
    const isGone = (name: string): boolean => name.startsWith('/') && !plan.byPath.has(pathOf(name));
    const begun = [...steps].filter(
        ([name, { isUncertain, pause }]) => hasNew && (isUncertain ?? pause) && known.includes(pathOf(name)),
    );
    const finished = lives.flatMap((rows) =>
        [...rows].filter(([name, text]) => {
            if (name.includes(' ') || !isGone(name)) return false;
            const { undos, wrote, stands } = parseDone(text);
            return undos === undefined ? hasNew && (wrote ?? stands) : rows === part.rows;
        }),
    );
    const gone = [...finished, ...begun].find(([name]) => isGone(name));
    if (gone === undefined) return undefined;
    steps.set(QUESTION, { isStuck: true });
    const reason =
        `The step "${pathOf(gone[0])}" has run, and is no longer in the configuration. Under another id it would be ` +
        `sent again, and nothing would undo it. Put it back and retry, or to go on without it, set the header ` +
        `"${HEADER.outcome}" to "ok".`;
    return { kind: 'failed', failure: { outcome: 'fail', status: 409, reason, isRefusal: true, isStuck: true } };
}
