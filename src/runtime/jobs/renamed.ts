import { HEADER } from '../running/headers';
import { isWithin, type JobContext } from './context';
import type { Frame } from './frame';
import { type Failed, hasDoubt, parseDone } from './outcome';
import type { Step } from './plan';
import type { Part } from './records';

const QUESTION = 'renamed';
const BEGUN = ' begun';

/** A write's own row goes only with the next claim, and this one with its own. A loop's stands for all inside it. */
export function noteBegun({ plan }: JobContext, { path, records }: Step, { index, part, lane }: Frame): void {
    const name = `/${path}${BEGUN}`;
    if (records && index === undefined && !part.rows.has(name)) lane.add(part, name, () => plan.recorded.join(' '));
}

/** Holds a job whose configuration has lost a step, if that would send its write again or leave out its undo. */
export function renamedStep({ plan, steps }: JobContext, part: Part): Failed | undefined {
    if (part.rows.size + part.earlier.length === 0 || steps.get(QUESTION)?.isWaived) return undefined;
    steps.delete(QUESTION);
    const lives = [part.rows, ...part.earlier];
    const rows = lives.flatMap((life) => [...life].map(([name, text]) => ({ life, name, text })));
    const marks = rows.filter(({ name }) => name.endsWith(BEGUN));
    // With no new step, one that is gone was removed and not renamed.
    const hasNew = (): boolean =>
        marks.length === 0 ||
        marks.some(({ text }) => plan.recorded.some((path) => !` ${text} `.includes(` ${path} `)));
    const isGone = (path: string): boolean => !plan.byPath.has(path);
    const finished = rows.flatMap(({ life, name, text }) => {
        const path = name.replace(/\[\d+\]/g, '').slice(1);
        if (!/^\/\S+$/.test(name) || !isGone(path)) return [];
        const done = parseDone(text);
        const hasWritten = done.wrote ?? done.stands ?? hasDoubt(done);
        return (done.undos === undefined ? hasWritten && hasNew() : life === part.rows) ? path : [];
    });
    const begun = marks.flatMap(({ life, name, text }) => {
        const step = name.slice(0, -BEGUN.length);
        if (life !== part.rows || life.has(step)) return [];
        return text.split(' ').filter((path) => isGone(path) && isWithin(`/${path}`, step) && hasNew());
    });
    const [gone] = [...finished, ...begun];
    if (gone === undefined) return undefined;
    steps.set(QUESTION, { isStuck: true });
    const reason =
        `The step "${gone}" has run, and is no longer in the configuration. Under another id it would be ` +
        `sent again, and nothing would undo it. Put it back and retry, or to go on without it, set the header ` +
        `"${HEADER.outcome}" to "ok".`;
    return { kind: 'failed', failure: { outcome: 'fail', status: 409, reason, isRefusal: true, isStuck: true } };
}
