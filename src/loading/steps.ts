import { millisecondsOf } from '../config/memory';
import { fieldIn } from '../config/normalise';
import type { Site } from '../config/site';
import { type CallDefinition, type StepDefinition } from '../config/steps';
import { LONG_WAIT_MS } from '../effects/receive/terms';
import { Parts } from '../language/parts';
import { recording } from '../language/recording';
import { type Names, namesOf } from '../language/scope';
import { isRecord, type Value, type ValueRecord } from '../language/value';
import { type Action, type Callee, type Plan, planOf, type Sequence, type Step } from '../runtime/jobs/plan';
import { placeholdersIn } from '../runtime/lists/stream';
import type { EffectNode } from '../runtime/running/node';
import { type Callees, checkNoFollower, guardingSecrets, namedCallee, readersOf } from './callees';
import { compileBindings } from './placement';
import { checkId, checkKeys, checkNotInline, isStepKey, LOOP_NAMES } from './step-checks';

/** The most calls that one message may have under way, each of which takes room in its header. */
const MAX_WIDTH = 1000;
const LONG_POLL =
    'This step may poll for over 10 minutes. Each restart of the worker sets such a poll back, and a long outage ' +
    'trashes it. Let the other system call back, with "await" and "resume", or give a shorter "deadline".';

export interface CompiledJob {
    readonly plan: Plan;
    /** The parameters of its steps' effects that no step gives, and that so come from its own message. */
    readonly passed: readonly string[];
}

/** `outer` and more names. `onUse` hears of those that are read. */
export function withNames(outer: Names, more: readonly string[], onUse?: (name: string) => void): Names {
    const all = namesOf([...more, ...outer.list()]);
    return {
        ...outer,
        list: () => all.list(),
        resolve(written, path) {
            const name = all.resolve(written);
            if (name === undefined || !more.includes(name)) return outer.resolve(name ?? written, path);
            onUse?.(name);
            return name;
        },
    };
}

/** `site` is the effect, with the names that its templates have. Undefined when a step has a mistake. */
export function compileJob(
    id: string,
    definition: Pick<StepDefinition, 'steps' | 'value'>,
    raw: Value,
    site: Site,
    callees: Callees,
): CompiledJob | undefined {
    const compiler = new JobCompiler(id, callees);
    const sequence = compiler.sequence(definition, raw, site.withNames(withNames(site.names, ['errors'])), '', 1);
    return compiler.finish(sequence, site);
}

class JobCompiler {
    private readonly byPath = new Map<string, Step>();
    private readonly called = new Set<EffectNode>();
    private readonly passed = new Set<string>();
    private width = 1;
    private isWhole = true;

    public constructor(
        private readonly id: string,
        private readonly callees: Callees,
    ) {}

    public sequence(
        { steps: written = [], value }: Pick<StepDefinition, 'steps' | 'value'>,
        raw: Value | undefined,
        site: Site,
        prefix: string,
        width: number,
    ): Sequence {
        const raws = [fieldIn(raw, 'steps') ?? []].flat();
        const steps: Step[] = [];
        let { names } = site;
        for (const [index, definition] of written.entries()) {
            const place = (Array.isArray(fieldIn(raw, 'steps')) ? site.at('steps', index) : site.at('steps')).withNames(
                names,
            );
            checkId(definition.id, place);
            const step = this.step(definition, raws[index], place, prefix + definition.id, width);
            this.byPath.set(step.path, step);
            steps.push(step);
            names = withNames(names, [step.id], () => (step.isRead = true));
        }
        const last = steps.at(-1);
        if (value === undefined && last !== undefined) last.isRead = true;
        return { steps, value: value === undefined ? undefined : site.at('value').withNames(names).expression(value) };
    }

    public finish(sequence: Sequence, site: Site): CompiledJob | undefined {
        const { id, byPath, width, callees } = this;
        const called = [...this.called];
        const waiting = [
            ...new Set(called.flatMap((node) => planOf(node.effect)?.waiting ?? (node.effect.waits ? [node] : []))),
        ];
        if (new Set(waiting.map((node) => JSON.stringify(callees.resumeOf(node))).filter(Boolean)).size > 1)
            site.at('steps').error(
                'The steps that wait have different "resume". A job is resumed at one start node.',
                'key',
            );
        if (width > MAX_WIDTH) {
            const cause = `Its loops would make ${width} calls at a time, and the limit is ${MAX_WIDTH}.`;
            site.at('steps').error(`${cause} Lower a "concurrency".`, 'key');
        }
        if (!this.isWhole) return undefined;
        const plan: Plan = {
            ...sequence,
            id,
            records: sequence.steps.some(({ records }) => records),
            waiting,
            called: [...new Set(called.flatMap((node) => [node, ...(planOf(node.effect)?.called ?? [])]))],
            width,
            byPath,
            recorded: [...byPath.values()].filter(({ records }) => records).map(({ path }) => path),
            directory: callees.directory,
        };
        return { plan, passed: [...this.passed] };
    }

    private step(definition: StepDefinition, raw: Value | undefined, place: Site, path: string, around: number): Step {
        const used = new Set<string>();
        const site = place.withNames(recording(place.names, used));
        const { id, when, forEach, concurrency = 1, until, every = 'PT10S', deadline = 'PT10M' } = definition;
        checkKeys(definition, site);
        let filters = false;
        const inLoop = (onUse?: () => void): Site =>
            forEach === undefined ? site : site.withNames(withNames(site.names, LOOP_NAMES, onUse));
        const condition =
            when === undefined
                ? undefined
                : inLoop(() => (filters = true))
                      .at('when')
                      .expression(when);
        const inner = inLoop();
        const after = inner.withNames(withNames(inner.names, [id]));
        const width = around * concurrency;
        const action = this.action(definition, raw, inner, path, width);
        const ofList = new Set<string>();
        const listSite = site.withNames(recording(site.names, ofList)).at('forEach');
        const list = forEach === undefined ? undefined : listSite.expression(forEach);
        const reads = [...used];
        const undo =
            definition.undo &&
            this.callee(definition.undo, fieldIn(raw, 'undo'), after.at('undo'), `${path}/undo`, 1, true);
        const nested = action.kind === 'steps' ? action.steps : [];
        const node = action.kind === 'call' ? action.callee.node : undefined;
        const changes = node === undefined ? nested.some(({ records }) => records) : isRecorded(node);
        if (until !== undefined && changes)
            site.at('until').error('"until" repeats a read, and this step writes, waits or has a watermark.', 'key');
        if (undo !== undefined && (undo.node.effect.waits || undo.node.effect.list !== undefined))
            site.at('undo').error('An undo cannot wait or split.', 'key');
        const seconds = (text: string): number => (millisecondsOf(text) ?? 0) / 1000;
        if (seconds(deadline) * 1000 > LONG_WAIT_MS) site.at('deadline').warn(LONG_POLL);
        return {
            id,
            path,
            action,
            when: condition,
            loop: list && { list, concurrency, filters, reads: [...ofList] },
            poll:
                until === undefined
                    ? undefined
                    : {
                          until: after.at('until').expression(until),
                          everySeconds: seconds(every),
                          deadlineSeconds: seconds(deadline),
                      },
            continues: definition.onFail === 'continue',
            undo,
            calls: node !== undefined || undo !== undefined || until !== undefined || nested.some(({ calls }) => calls),
            records: changes || undo !== undefined,
            reads,
            isRead: false,
        };
    }

    private action(
        definition: StepDefinition,
        raw: Value | undefined,
        site: Site,
        path: string,
        width: number,
    ): Action {
        const { steps, value, effect, implementation } = definition;
        if (steps !== undefined) return { kind: 'steps', ...this.sequence(definition, raw, site, `${path}/`, width) };
        const isValue = value !== undefined && (effect ?? implementation) === undefined;
        const callee = isValue ? undefined : this.callee(definition, raw, site, path, width);
        return callee
            ? { kind: 'call', callee }
            : { kind: 'value', read: site.at('value').expression(value ?? 'null') };
    }

    private callee(
        { effect, implementation, parameters = {} }: CallDefinition,
        raw: Value | undefined,
        site: Site,
        path: string,
        width: number,
        isUndo = false,
    ): Callee | undefined {
        const given = parameters as ValueRecord;
        let callee: Callee | undefined;
        if (implementation !== undefined) callee = this.inline(given, raw, site, path);
        else if (effect !== undefined) callee = this.named(effect, given, site);
        else site.error('It needs "effect", "implementation", "value" or "steps".', 'key');
        if (callee === undefined) return void (this.isWhole = false);
        const { node } = callee;
        if (implementation === undefined) checkNotInline(raw, site);
        this.checkNoFollower(node, site);
        this.callees.claimList(node, site);
        this.called.add(node);
        this.width = Math.max(this.width, width * (planOf(node.effect)?.width ?? 1));
        return isUndo ? guardingSecrets(callee, given, site) : callee;
    }

    private checkNoFollower(node: EffectNode, site: Site): void {
        const { id, definition } = node.effect;
        const chooser = [node, this.callees.waiterOf(node)].find((part) => part?.effect.targets.length);
        const fix = 'Give the later steps "when", or put "to" in the "outputs" of the job.';
        if (definition.switch !== undefined)
            site.at('effect').error(`"${id}" is a switch, and a step has no followers. Give the steps "when".`);
        else if (chooser !== undefined) checkNoFollower(chooser.effect, 'A step', site, fix);
    }

    private named(id: string, given: ValueRecord, site: Site): Callee | undefined {
        const { callee, passed = [] } = namedCallee(id, given, site, this.callees) ?? {};
        for (const name of passed) this.passed.add(name);
        return callee;
    }

    private inline(given: ValueRecord, raw: Value | undefined, site: Site, path: string): Callee | undefined {
        const bindings = readersOf(compileBindings(path, Object.keys(given), given, site));
        const used = new Parts();
        const outer = withNames(site.names, [...bindings.keys()]);
        const names: Names = {
            list: () => outer.list().filter((name) => name !== 'settings'),
            resolve(written, fields = []) {
                // An undo's values are stored, and a user's settings must not be.
                const name = /^settings$/i.test(written) ? undefined : outer.resolve(written, fields);
                if (name !== undefined) used.add([name, ...fields]);
                return name;
            },
        };
        const own = Object.entries(isRecord(raw) ? raw : {}).filter(([key]) => !isStepKey(key));
        const id = `${this.id}.${path.replaceAll('/', '.')}`;
        const node = this.callees.inline(id, Object.fromEntries(own), site.withNames(names));
        if (node === undefined) return undefined;
        const placeholders = placeholdersIn(node.effect.arguments, outer).map(({ read }) => read);
        return { node, bindings, inline: { names: used, placeholders } };
    }
}

function isRecorded({ writes, effect: { waits, definition, operation } }: EffectNode): boolean {
    return (
        writes ||
        waits ||
        operation.remembers === true ||
        (definition.watermark ?? definition.changedOnly) !== undefined
    );
}
