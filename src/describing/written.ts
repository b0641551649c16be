import type { StepDefinition } from '../config/steps';
import type { Value } from '../language/value';
import type { Runtime } from '../loading/load';
import { learnWrittenCredentials } from '../runtime/redact';
import type { Effect } from '../runtime/running/effect';

function parametersIn(steps: readonly StepDefinition[] = []): unknown[] {
    return steps.flatMap((step) => [step.parameters, step.undo?.parameters, ...parametersIn(step.steps)]);
}

/** The arguments as written, and the values for parameters, which may hold a credential as well. */
export function writtenValues(effect: Effect): { arguments: Value; defaults: Value; given: Value } {
    const { parameters, steps, reconcile } = effect.definition;
    const defaults = parameters.map(({ name, defaultValue = null }) => ({ [name]: defaultValue }));
    const given = [reconcile?.parameters, ...parametersIn(steps)].filter(Boolean) as Value[];
    return { arguments: effect.arguments ?? {}, defaults, given };
}

/** Makes the runtime mask the credentials that stand as plain text in its effects, for output that shows requests. */
export function maskWrittenCredentials({ nodes, inlined, host }: Runtime): void {
    for (const { effect } of [...Array.from(nodes.values(), ({ node }) => node), ...inlined])
        learnWrittenCredentials(writtenValues(effect), host.secrets);
}
