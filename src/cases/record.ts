import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { EffectError } from '../base/errors';
import type { Masker } from '../base/secrets';
import { parseDocument } from '../config/document';
import { readTextFile } from '../config/text-file';
import { toText } from '../language/json';
import { getField, isRecord, type Value, type ValueRecord } from '../language/value';
import type { Runtime } from '../loading/load';
import { HIDDEN, learnCredentials, mapTexts, redact } from '../runtime/redact';
import { withCase } from './append';
import { anotherDay, atTime } from './clock';
import { compare, fitsText } from './compare';
import type { Ending, Observed } from './drive';
import type { Given } from './dry-run';
import { type CaseFile, caseFilesOf, CONFIGURED_VALUE, mapNames, type PlacedCase, readCases } from './file';
import type { Recorder } from './recorder';
import { type Stage, testStage } from './stage';
import { type UnsetValue, unsetValuesIn } from './stand-ins';
import { steady } from './steady';

/** A shorter value under a secret's name, such as "none", is masked there and nowhere else. */
const SHORTEST_LEARNED = 8;

/** A secret such as "password" is in many names by chance. */
const SHORTEST_IN_NAME = 12;

/** A reply may list things by their keys, and the id of a cached value may hold one. */
function withMaskedNames<Masked extends Value>(value: Masked, secrets: Masker): Masked {
    return mapNames(value, (name) => secrets.mask(name, Infinity, (found) => found.length < SHORTEST_IN_NAME));
}

/** The file of cases beside the one that defines the node. */
export function caseFileFor({ nodes, handWritten }: Runtime, id: string): string {
    const source = nodes.get(id)?.node.placement.site.place.file ?? handWritten.find(({ name }) => name === id)?.file;
    if (source === undefined)
        throw new EffectError('input', `"${id}" is built in, so no file is its own. Name one: --record FILE.`);
    return (
        caseFilesOf(source)[0] ??
        source.replace(/\.(\w+)$/, (_, ending: string) => `.test.${/^ya?ml$/i.test(ending) ? ending : 'json'}`)
    );
}

function expectationOf({ requests, outcome, result, route, body, items }: Observed): ValueRecord {
    const isEmpty = (name: string, value: Value): boolean =>
        name === 'query' && isRecord(value) && Object.keys(value).length === 0;
    return {
        requests: requests.map((request) =>
            Object.fromEntries(Object.entries(request).filter(([name, value]) => !isEmpty(name, value))),
        ),
        ...(result !== 'waiting' && { outcome }),
        ...(result === 'continue' ? { route, ...(body !== undefined && { body }) } : { result }),
        ...(items !== undefined && { items }),
    };
}

/** Adds a real call to a file of cases. */
export class Recording {
    private readonly unsetValue: UnsetValue;

    /** Throws when no case could be added, so that this is known before anything is sent. */
    public constructor(
        private readonly file: string,
        private readonly connectors: string,
    ) {
        this.unsetValue = unsetValuesIn(connectors);
        this.read({ name: 'trial', node: 'trial' });
    }

    /**
     * What the case expects is what the node does when the masked replies are played offline, so it holds no
     * secret and passes as written. This seals the process. It gives warnings for the user.
     */
    public async write(
        name: string | undefined,
        given: Given,
        recorder: Recorder,
        real: Ending,
        { host, applications }: Runtime,
    ): Promise<string[]> {
        const { node, input = {}, headers, settings } = given;
        const scene: ValueRecord = {
            input,
            ...(Object.keys(headers).length > 0 && { headers }),
            ...(settings !== undefined && { settings }),
            ...(real.morePages && { pages: 1 }),
            ...(Object.keys(recorder.state).length > 0 && { state: recorder.state }),
            replies: recorder.replies,
        };
        for (const { name: field, type } of applications.configured.flatMap(({ form }) => form.fields)) {
            if (type === 'password') host.secrets.add(toText(getField(settings, field)));
        }
        learnCredentials(scene, {
            add: (value) => {
                if (value.length >= SHORTEST_LEARNED) host.secrets.add(value);
            },
        });
        const written = {
            name: name ?? this.nameFor(node, real, recorder.waited),
            node,
            ...withMaskedNames(redact(scene, host.secrets), host.secrets.credentials),
        };
        const { file, item } = this.read(written);
        const stage = testStage(this.connectors, file.environment, this.unsetValue);
        try {
            const play = (): Promise<Observed> => stage.play({ ...item, caseId: randomUUID() });
            const [first, second] = [await play(), await atTime(anotherDay(), play)];
            const finished = this.read({
                ...written,
                expect: this.masked(steady(expectationOf(first), expectationOf(second)), file, stage),
            });
            const isSteady =
                compare(finished.item.expect, await play()).length === 0 &&
                first.requests.length === item.replies.length;
            mkdirSync(dirname(this.file), { recursive: true });
            writeFileSync(this.file, finished.text);
            if (recorder.waited)
                return ['It ends where the node waits. Add "callback" or "deadline" to cover what follows.'];
            if (first.outcome !== real.outcome)
                return [`Check it: offline, with secrets masked, the outcome is ${first.outcome}. ${first.reason}`];
            return isSteady ? [] : ['It does not pass as written, since the node does not do the same on each run.'];
        } finally {
            await stage.close();
        }
    }

    /** A secret keeps its `$(env:…)` only where that stands for the very text, and not for its base64, say. */
    private masked(expectation: Value, { expand, secrets }: CaseFile, { runtime }: Stage): Value {
        return mapTexts(withMaskedNames(expectation, secrets), (text, field) => {
            const shown = getField(
                redact({ [field]: secrets.mask(runtime.host.secrets.mask(text)) }, runtime.host.secrets),
                field,
            ) as string;
            const vague = shown.replace(CONFIGURED_VALUE, HIDDEN);
            return [shown, vague].find((candidate) => fitsText(expand(candidate), text)) ?? HIDDEN;
        });
    }

    private nameFor(node: string, { outcome, status }: Ending, waited: boolean): string {
        const name = waited ? 'waits' : `gives ${outcome}${status === undefined ? '' : ` on ${status}`}`;
        const taken = this.read({ name, node }).file.cases.filter(
            (item) => item.node === node && item.name.startsWith(name),
        ).length;
        return taken === 1 ? name : `${name} (${taken})`;
    }

    /** The file as it would be with `item` added. */
    private read(item: ValueRecord): { text: string; file: CaseFile; item: PlacedCase } {
        const before = existsSync(this.file) ? readTextFile(this.file) : '';
        // A mistake is reported at its place in the file as it is.
        parseDocument(this.file, before);
        const text = withCase(this.file, before, item);
        const file = readCases(parseDocument(this.file, text), this.unsetValue);
        return { text, file, item: file.cases.at(-1) as PlacedCase };
    }
}
