import type { Site } from '../config/site';
import { getField, type ValueRecord } from '../language/value';
import { Reconciliation } from '../runtime/jobs/reconcile';
import { type Callee, givesOneValue } from '../runtime/jobs/plan';
import type { Effect } from '../runtime/running/effect';
import { type Callees, checkNoFollower, namedCallee } from './callees';
import { withNames } from './steps';

/** An effect written in place has no message of its own, so what the read is not given comes from the job. */
function withJobNames({ node, bindings: given }: Callee, passed: readonly string[], { names }: Site): Callee {
    const bindings = new Map(given);
    for (const name of passed) {
        const isNamed = names.resolve(name) === name;
        bindings.set(name, (scope) => (isNamed ? scope.get(name) : getField(scope.get('input'), name)));
    }
    if (node.effect.readsBody && !given.has('this')) bindings.set('this', (scope) => scope.get('input'));
    return { node, bindings };
}

/** `site` is the effect, with the names that its arguments have. */
export function compileReconcile(effect: Effect, site: Site, callees: Callees | undefined): Effect['reconcile'] {
    const { reconcile: written, retry } = effect.definition;
    if (written === undefined) return undefined;
    const place = site.at('reconcile');
    if (effect.phase !== 'after') {
        place.error('"reconcile" is for a write, and this effect is none.', 'key');
        return undefined;
    }
    if (!givesOneValue(effect) || callees === undefined) {
        place.error('An effect that waits or splits cannot have "reconcile".', 'key');
        return undefined;
    }
    const given = (written.parameters ?? {}) as ValueRecord;
    const { callee, passed = [] } = namedCallee(written.effect, given, place, callees) ?? {};
    if (callee === undefined) return undefined;
    if (callee.node.writes || !givesOneValue(callee.node.effect)) {
        const cause = `"${written.effect}" writes, waits or splits`;
        place.at('effect').error(`"reconcile" needs a read that gives one value, and ${cause}.`);
    }
    checkNoFollower(callee.node.effect, 'The read of "reconcile"', place.at('effect'));
    const isOwn = (name: string): boolean => effect.parameters.some(({ definition }) => definition.name === name);
    const others = passed.filter((name) => !isOwn(name));
    if (others.length > 0) site.names.resolve('input');
    const after = place.withNames(withNames(site.names, ['this']));
    const terms = {
        callee: effect.isInline ? withJobNames(callee, others, site) : callee,
        found: after.at('found').expression(written.found),
        value: written.value === undefined ? undefined : after.at('value').expression(written.value),
        otherwise: written.otherwise,
        retry,
    };
    return (call, reply, result, node) => new Reconciliation(terms, call, node).settle(reply, result);
}
