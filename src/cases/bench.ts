import { existsSync } from 'node:fs';
import { EffectError } from '../base/errors';
import type { Environment } from '../base/settings';
import { suggest } from '../base/suggest';
import { findConnectorFiles } from '../config/files';
import { count } from '../config/problems';
import { toText } from '../language/json';
import type { Value } from '../language/value';
import { attachApplication } from '../orchesty/offline-services';
import { mapTexts } from '../runtime/redact';
import { atTime } from './clock';
import { compare } from './compare';
import { contrast, type Sides, withoutNonces } from './contrast';
import { formatDifferences } from './diff-text';
import type { CaseFile, PlacedCase } from './file';
import { type Stage, testStage } from './stage';
import type { UnsetValue } from './stand-ins';

const NO_APPLICATION =
    "Give its Application to --against too. When its constructor takes more than the SDK's services, export an instance from a module of your own.";

const NO_LOGIN = 'If the hand-written node logs in first, give the reply to that under "login" in the case.';

/** The configuration, and the hand-written nodes that it is compared with, loaded for one environment. */
export class Bench {
    public readonly stage: Stage;
    private readonly original: Stage | undefined;

    public constructor(
        connectors: string,
        against: readonly string[],
        public readonly environment: Environment,
        unsetValue: UnsetValue,
    ) {
        this.stage = testStage(connectors, environment, unsetValue);
        if (against.length === 0) return;
        const missing = against.find((path) => !existsSync(path));
        if (missing !== undefined)
            throw new EffectError('input', `--against names "${missing}", but there is no such module or folder.`);
        this.original = testStage(findConnectorFiles(against).modules, environment, unsetValue, true);
        const applications = new Set(
            Array.from(this.stage.runtime.summaries.values(), ({ application }) => application),
        );
        attachApplication(this.original.runtime.handWritten, applications);
    }

    /** The faults; undefined when the case has no twin to be compared with. */
    public async run(item: PlacedCase, file: CaseFile, chosen: readonly PlacedCase[]): Promise<string[] | undefined> {
        const { stage, original } = this;
        const allSecrets = [stage.runtime.host.secrets, original?.runtime.host.secrets, file.secrets];
        const mask = (value: Value): Value =>
            mapTexts(value, (text) => allSecrets.reduce((masked, secrets) => secrets?.mask(masked) ?? masked, text));
        const scene = { ...item, caseId: `case-${item.position}` };
        if (original === undefined) {
            const observed = await stage.play(scene);
            const faults = formatDifferences(compare(item.expect, observed), mask);
            if (observed.requests.length !== item.replies.length) {
                faults.push(
                    `The node made ${count(observed.requests.length, 'request')}, but the case has replies for ${item.replies.length}.`,
                );
            }
            if (faults.length > 0 && observed.outcome !== 'ok') faults.push(`The node said: ${observed.reason}`);
            if (faults.length > 0 && observed.event?.reason)
                faults.push(`The trigger said: ${toText(observed.event.reason)}`);
            return faults;
        }
        const twin = twinOf(item, original, chosen);
        if (twin === undefined) return undefined;
        // At one instant, so that timestamps and the signatures over them agree.
        const time = Date.now();
        const playBoth = async (): Promise<Sides> => ({
            configured: await atTime(time, () => stage.play(scene)),
            handWritten: await atTime(time, () => original.play({ ...scene, node: twin })),
        });
        const first = await playBoth();
        const { handWritten, configured } = first;
        let found = contrast(handWritten, configured);
        // A case that continues another cannot be played twice from the same state.
        if (found.length > 0 && item.continues !== true) found = withoutNonces(found, first, await playBoth());
        const faults = formatDifferences(found, mask, ['hand-written', 'configured']);
        if (item.replies.length > 0 && handWritten.requests.length + configured.requests.length === 0)
            faults.push('Neither node made a request, though the case has replies, so nothing was compared.');
        for (const [side, { result, reason }] of Object.entries({ 'hand-written': handWritten, configured })) {
            if (faults.length > 0 && result !== 'continue')
                faults.push(`The ${side} node said: ${toText(mask(reason))}`);
        }
        if (faults.length > 0 && item.login === undefined && handWritten.requests.length > configured.requests.length)
            faults.push(NO_LOGIN);
        if (handWritten.reason.includes('Application has not been set')) faults.push(NO_APPLICATION);
        return faults;
    }

    public async close(): Promise<void> {
        await Promise.all([this.stage.close(), this.original?.close()]);
    }
}

/** By `twin`, by the same name, or because each side has only one node. */
function twinOf({ node, twin }: PlacedCase, { runtime }: Stage, cases: readonly PlacedCase[]): string | undefined {
    const names = runtime.handWritten.filter(({ kind }) => kind !== 'application').map(({ name }) => name);
    if (twin !== undefined && !names.includes(twin))
        throw new EffectError('input', `--against has no node "${twin}".${suggest(twin, names)}`);
    const isOnlyPair = names.length === 1 && cases.every((other) => other.node === node);
    return [twin, node, ...(isOnlyPair ? names : [])].find((name) => name !== undefined && names.includes(name));
}
