import { EffectError } from '../../base/errors';
import { isRecord, kindOf } from '../../language/value';
import type { FullWait, Wait, WaitChange } from '../../store/waits';
import type { EffectCall } from '../running/call';
import type { Message, Result } from '../running/result';
import type { Execution } from '../steps/execution';
import { localFlag, OFFLINE_URL, publicBase, resumeOf, type WaitContext } from './context';
import { configuredKey, keyHashFor } from './keys';
import { keptMessage, withFields } from './message';
import { dropExpired } from './retention';
import type { StartingCall } from './starting-call';
import { finishing, MAX_CASE_ID, newWait, parking, randomKey, settling } from './transitions';
import type { WaitingNode } from './waiting-node';

/** Covers the longest interval between polls twice, so that most polls need no write. */
export const EXPECTED_WITHIN_MS = 120_000;

/** Opens a message's wait, or opens it again for a retry. */
export class Opening {
    public constructor(
        private readonly context: WaitContext,
        private readonly waiting: WaitingNode,
        private readonly execution: Execution,
        private readonly message: Message,
    ) {}

    /** Undefined when another writer came first. It throws, with nothing stored, when the message cannot wait. */
    public async open(
        key: string,
        earlier: FullWait | undefined,
        starting: StartingCall | undefined,
    ): Promise<FullWait | Result | undefined> {
        const { context, waiting, execution, message } = this;
        const { starter, receiver } = waiting;
        // A stanza's repeat listens again; only a retry from the trash makes the starting call again.
        const isRepeat = earlier?.started === 1 && (execution.attempt > 1 || execution.refusals > 0);
        const identity = earlier?.identity ?? execution.id;
        const first = isRepeat ? undefined : await starter?.open(execution.withId(identity), message);
        const call = await waiting.waiter.open(execution, message);
        this.check(call);
        receiver.check?.(call);
        const postponed = first && (await starting?.pace(first));
        if (postponed !== undefined) return postponed;

        const configured = configuredKey(waiting, call);
        const secret = (await this.isRandom(configured)) ? (earlier?.secret ?? configured ?? randomKey()) : null;
        const callbackKey = secret ?? configured;
        const now = Date.now();
        const caseId = this.caseIdOf(call);
        const named = waiting.hasOwnUrls ? key : caseId;
        const isLocal = localFlag(context);
        const deadline = receiver.terms.deadline(call, now);
        const started = Number(starter === undefined || isRepeat);
        const resume = resumeOf(context, waiting, execution.delivery);
        const wait = newWait({
            key,
            state: 'open',
            address: waiting.address(isLocal, named),
            node: waiting.id,
            app: receiver.terms.app,
            caseId,
            isLocal,
            deadline,
            started,
            secret,
            identity,
            counter: execution.tries,
            keyHash: keyHashFor(waiting, callbackKey),
            expectedAt: now + EXPECTED_WITHIN_MS,
            // It polls on purpose, so it is not to be parked for having a `resume`.
            ...(execution.delivery.step?.polls === true && { resume: 'null' }),
            ...keptMessage(message),
            ...(earlier && carriedOver(earlier, isRepeat)),
        });
        // The wait holds what processes made of the message, so a redelivery must come to the same.
        await execution.journal.commit();
        const parks = resume !== undefined && started === 1 && deadline > now;
        const stored = await this.store(wait, parks ? parking(resume, deadline) : {}, earlier);
        if (stored !== undefined) this.announce(named, callbackKey, wait);
        return stored;
    }

    /** Whether the wait must store the key of its URL, which cannot be read from the message again. */
    private async isRandom(key: string | undefined): Promise<boolean> {
        const { waiting, execution, message } = this;
        if (key === undefined || !waiting.hasOwnUrls) return waiting.hasOwnUrls;
        return key !== configuredKey(waiting, await waiting.callFor(execution, message));
    }

    private check({ input }: EffectCall): void {
        const { context, waiting } = this;
        const { writesFields } = waiting.receiver;
        const { settings, offline } = context.host;
        if (writesFields && !isRecord(input)) {
            throw new EffectError(
                'input',
                `The message must be an object to take a callback's data, but it is ${kindOf(input)}.`,
            );
        }
        if (waiting.lacksKey && waiting.eventNames.length === 0) {
            throw new EffectError(
                'configuration',
                `"${waiting.id}" has no "key", so it can only be used through "await" or a trigger.`,
            );
        }
        const canResume = offline || (context.platform && settings.startingPointUrl) !== undefined;
        if (!canResume && resumeOf(context, waiting, this.execution.delivery) !== undefined) {
            const needed = context.platform ? 'STARTING_POINT_URL' : 'the listen() of orchesty-effects';
            throw new EffectError('configuration', `"resume" needs ${needed}, or the message could never go on.`);
        }
        if (waiting.sendsUrl) publicBase(context);
    }

    private caseIdOf(call: EffectCall): string {
        const template = this.waiting.receiver.terms.caseId;
        const caseId = template?.render(call).trim() ?? call.caseId;
        if (caseId !== '' && caseId.length <= MAX_CASE_ID) return caseId;
        throw new EffectError(
            'input',
            `"caseId" (${template?.source ?? '$(CaseId)'}) must give 1 to ${MAX_CASE_ID} characters for this message.`,
        );
    }

    private async store(
        fresh: FullWait,
        parked: WaitChange,
        earlier: FullWait | undefined,
    ): Promise<FullWait | undefined> {
        const { rows } = this.context;
        const write = async (
            wait: FullWait,
            changed?: [Wait, WaitChange],
            early?: Wait,
        ): Promise<FullWait | undefined> => {
            const replaced = [early, earlier].filter((other) => other !== undefined);
            return (await rows.insert(wait, replaced, changed)) ? wait : undefined;
        };
        const wait = { ...fresh, ...parked };
        if (await write(wait)) return wait;

        const other = await rows.live(fresh.address);
        if (other === undefined || other.key === fresh.key) return undefined;
        if (other.state === 'early') {
            if (other.deadline <= Date.now()) return dropExpired(this.context, other).then(() => undefined);
            const data = withFields(fresh.data, other.data, this.waiting.receiver);
            const { ending } = other;
            return write(
                ending === null ? { ...wait, data } : { ...fresh, data, state: 'settled', ending },
                undefined,
                other,
            );
        }
        // Its message may be lost. If it does come, it finds its timeout.
        if (other.deadline <= Date.now()) return write(wait, [other, settling(other, 'timeout')]);
        // The runner of an earlier trial is gone, and its wait must not block every later one.
        if (other.isLocal === 1 && other.openedAt < performance.timeOrigin)
            return write(wait, [other, finishing('cancelled', other.counter)]);
        const fix = 'Give each message a case of its own with "caseId", such as "$(this.id)".';
        throw new EffectError(
            'input',
            `Another message of the same case already waits at "${fresh.node}" (wait ${other.key}). ${fix}`,
        );
    }

    private announce(named: string, key: string | undefined, { keyHash, secret }: FullWait): void {
        const { context, waiting, execution } = this;
        const { host, platform } = context;
        if (key !== undefined && keyHash !== null) host.secrets.addTemporary(key);
        const base = host.settings.callbackUrl ?? platform?.url ?? OFFLINE_URL;
        host.observe?.({
            type: 'wait',
            node: waiting.id,
            caseId: execution.delivery.caseId,
            callbackUrl: waiting.url(base, named, key),
            isFormLink: waiting.receiver.kind === 'form' && secret !== null,
        });
    }
}

/** The run that resumed it still owns it, and what callbacks saved without ending it is not lost. */
function carriedOver(earlier: FullWait, isRepeat: boolean): WaitChange {
    const { token, taker, resume, ending, data, message } = earlier;
    const wasAnswered = ending === 'callback' || ending === 'operator' || ending === 'error';
    return { token, taker, resume, data: wasAnswered ? '{}' : data, message: isRepeat ? message : null };
}
