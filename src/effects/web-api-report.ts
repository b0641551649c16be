import { messageOf } from '../base/errors';
import { suggest } from '../base/suggest';
import { fieldIn } from '../config/normalise';
import { parseJson, toText } from '../language/json';
import { isAbsent, isRecord, kindOf, type Value } from '../language/value';
import { type CallbackProblem, type Meaning, type Receiver, Refusal, refusal, type Terms } from './receive/receiver';
import { caseAndKeyIn, caseAndKeyPath, requireMethod, requireType, textOf } from './receive/request';

const KEYS = ['Status', 'Note', 'ExtendedInfo'];
/** A target may echo what it was sent. */
const ECHOED = ['Environment', 'WorkflowInstanceID', 'WorkItemInstanceID'];
const KNOWN = [...KEYS, ...ECHOED].map((key) => key.toLowerCase());
const MOST_PROBLEMS = 100;

function statusIn(report: Value): string {
    return toText(fieldIn(report, 'Status')).trim().toLowerCase();
}

/** What a reply or a callback says about its task. Anything but a JSON object says nothing. */
export function meaningOf(report: Value): Meaning {
    const info = fieldIn(report, 'ExtendedInfo');
    return {
        fields: isRecord(info) ? info : {},
        note: toText(fieldIn(report, 'Note')) || undefined,
        failed: statusIn(report) === 'in error',
    };
}

/** What a failed reply says beside its note and its data: a text, or its other members. */
export function complaintIn(report: Value): string {
    if (!isRecord(report)) return toText(report).trim();
    const others = Object.entries(report).filter(
        ([key, value]) => !KNOWN.includes(key.toLowerCase()) && !isAbsent(value),
    );
    return others.length > 1 ? toText(Object.fromEntries(others)) : toText(others[0]?.[1]);
}

function readReport(text: string, nesting: number): Value {
    let report: Value;
    try {
        report = parseJson(text, nesting);
    } catch (error) {
        throw refusal(400, 'body', `The body cannot be read: ${messageOf(error)}.`);
    }
    if (!isRecord(report)) throw refusal(400, 'body', `The body must be an object, not ${kindOf(report)}.`);
    const problems: CallbackProblem[] = [];
    const [note, info] = [fieldIn(report, 'Note'), fieldIn(report, 'ExtendedInfo')];
    if (!['completed', 'in error'].includes(statusIn(report)))
        problems.push({ key: 'Status', detail: '"Status" must be "Completed" or "In Error".' });
    if (isRecord(note) || Array.isArray(note))
        problems.push({ key: 'Note', detail: `"Note" must be text, not ${kindOf(note)}.` });
    if (!isAbsent(info) && !isRecord(info))
        problems.push({ key: 'ExtendedInfo', detail: `"ExtendedInfo" must be an object, not ${kindOf(info)}.` });
    for (const key of Object.keys(report).slice(0, MOST_PROBLEMS)) {
        if (!KNOWN.includes(key.toLowerCase()))
            problems.push({ key, detail: `Unknown key "${key}".${suggest(key, KEYS)}` });
    }
    if (problems.length > 0) throw new Refusal(400, problems);
    return report;
}

/** Takes the report with which the target of an async WebApi ends its task. */
export function reportReceiver(terms: Terms, nesting: number): Receiver {
    return {
        kind: 'webapi',
        terms,
        needsKey: true,
        writesFields: true,
        usage: {
            method: 'POST',
            fields: { Status: '"Completed" or "In Error"', Note: 'text', ExtendedInfo: 'object' },
            curl: `-H 'Content-Type: application/json' -d '{"Status": "Completed"}'`,
        },
        urlEnd: caseAndKeyPath,
        async accept(request) {
            const named = caseAndKeyIn(request);
            requireMethod(request, ['POST']);
            requireType(request, ['application/json']);
            const body = await request.body();
            return { ...named, read: () => ({ content: readReport(textOf(request, body), nesting), isFinal: true }) };
        },
        interpret: meaningOf,
    };
}
