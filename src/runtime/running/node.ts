import { EffectError } from '../../base/errors';
import type { Reply } from '../../effects/reply';
import type { Payload } from '../../language/payload';
import { type Sample, withSamples } from '../../language/samples';
import { isRecord, kindOf, type Value } from '../../language/value';
import { withXmlParsed } from '../../language/xml-parse';
import type { Host } from '../host';
import { ListPage } from '../lists/page';
import type { Execution, Handler, Runnable } from '../steps/execution';
import { tracedCall } from '../tracing/spans';
import { EffectCall } from './call';
import { Conclusion } from './conclusion';
import type { Effect, Placement, Responder } from './effect';
import { parseMessage } from './message';
import { outgoingRecord, shownBody } from './outgoing';
import { readParameters } from './parameters';
import { forWrite } from './perform';
import type { Finished, Interim, Message, Report, Result } from './result';
import { xmlReadingsOf } from './verdict';

/** An effect or activity, ready for messages: parameters, then the core effect, then the stanzas. */
export class EffectNode implements Runnable, Responder {
    public readonly writes: boolean;
    /** Whether a parameter may be a `uuid()` or the time. */
    private readonly computesParameters: boolean;
    private readonly readsXml: boolean;

    public constructor(
        public readonly effect: Effect,
        public readonly placement: Placement,
        private readonly host: Host,
    ) {
        this.writes = effect.phase === 'after';
        this.readsXml = effect.stanzas.some(({ xml }) => xml !== undefined);
        this.computesParameters =
            placement.bindings.size > 0 ||
            effect.parameters.some(({ readDefault, transform }) => readDefault ?? transform);
    }

    public readonly run: Handler = async (execution, message) => {
        const call = await this.open(execution, message);
        return this.effect.memory?.(call, this) ?? this.respond(call);
    };

    public async respond(call: EffectCall): Promise<Result> {
        const { list, definition, reconcile } = this.effect;
        const opened = list && call.position && (await ListPage.open(list, call, call.position));
        if (opened === null) return { kind: 'finished', report: { outcome: 'ok', status: 200 }, items: [] };
        const postponed = definition.rateLimit && (await this.pace(call));
        if (postponed !== undefined) return postponed;
        const reply = await this.attempt(call, opened);
        if ('kind' in reply) return reply;
        const page = opened?.answeredBy(reply);
        let result = await this.conclude(call, reply, page);
        if (reconcile !== undefined) return reconcile(call, reply, result, this);
        if (page !== undefined) result = await page.finish(reply, result);
        const { deferred } = call;
        return deferred === undefined || result.kind !== 'finished' ? result : { ...result, deferred };
    }

    public finish(call: EffectCall, report: Report, value?: Value | Payload): Finished {
        return new Conclusion(this.effect, this.placement, call).withoutCall(report, value);
    }

    /** Reads the message. It throws before anything is sent when the message will not do. */
    public async open(execution: Execution, message: Message): Promise<EffectCall> {
        const { effect, placement } = this;
        const isText = effect.definition.input === 'text';
        const input = isText ? message.body : parseMessage(message.body, this.host.settings.limits);
        if (typeof placement.into === 'string' && effect.operation.yieldsMessage !== true && !isRecord(input)) {
            throw new EffectError(
                'input',
                `The message must be an object to receive "${placement.into}", but it is ${kindOf(input)}.`,
            );
        }
        const call = new EffectCall(placement, execution, message, input, this.writes);
        if (effect.application !== undefined) {
            const install = await execution.delivery.install(effect.application, call.user);
            call.install = this.writes ? forWrite(install) : install;
        }
        if (effect.list !== undefined) call.position = await effect.list.cursors.read(execution.delivery.cursor);
        if (this.computesParameters && (this.writes || effect.job !== undefined)) this.readRecordedParameters(call);
        else readParameters(effect, placement.bindings, call);
        return call;
    }

    /** Waits for the call's turn under `rateLimit`. A result means that the message must come back for it. */
    public async pace({ execution, user = '' }: EffectCall): Promise<Interim | undefined> {
        const { id, definition, application, resendable } = this.effect;
        const limit = definition.rateLimit;
        // A job that has paused has had its turn.
        if (limit === undefined || execution.progress.jobs?.[execution.name]?.pause !== undefined) return undefined;
        const bucket = [limit.key ?? id, ...(application === undefined ? [] : [user])];
        return this.host.pacer.pace({ execution, limit, bucket, writes: this.writes, resendable });
    }

    /** Runs the core effect. A result means that there is no reply yet. */
    public attempt(call: EffectCall, page?: ListPage): Promise<Reply | Interim> {
        const { effect, placement, writes } = this;
        if (effect.job !== undefined) return effect.job(call);
        const { tracer } = this.host;
        const perform = (): Promise<Reply> => (tracer ? tracedCall(tracer, effect, call) : effect.perform(call));
        return call.execution.perform({
            node: placement.id,
            body: writes ? shownBody(effect, call) : '',
            request: writes ? outgoingRecord(effect, call) : undefined,
            writes,
            resendable: effect.resendable,
            perform: page === undefined ? perform : (): Promise<Reply> => page.ask(perform),
        });
    }

    /** Applies the stanzas to a reply. */
    public conclude(call: EffectCall, reply: Reply, page?: ListPage): Result | Promise<Result> {
        const conclusion = new Conclusion(this.effect, this.placement, call, page);
        const readings = this.readsXml ? xmlReadingsOf(this.effect.stanzas, reply) : [];
        if (readings.length === 0) return conclusion.ofReply(reply);
        return withXmlParsed(reply.body.text(), readings, () => conclusion.ofReply(reply));
    }

    /** A stanza may put a parameter into the value, which must then be the `uuid()` or `now` that the API saw. */
    private readRecordedParameters(call: EffectCall): void {
        const { execution } = call;
        const read = (): void => readParameters(this.effect, this.placement.bindings, call);
        const samples: Sample[] = [];
        withSamples(samples, read);
        if (samples.length === 0) return;
        const own = JSON.stringify(samples);
        // A job keeps them through its retries, since it goes on from the step that failed.
        const job = this.effect.job && (execution.progress.jobs?.[execution.name] ?? {});
        const name = `samples ${job === undefined ? execution.tries : (job.life ?? 0)}`;
        const recorded = (call.samples = job?.samples ?? execution.memo(name, () => own));
        if (recorded !== own) withSamples(JSON.parse(recorded) as Sample[], read);
    }
}
