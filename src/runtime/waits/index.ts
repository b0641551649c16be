import type { Named, Sections } from '../../config/sections';
import type { CoreEffectDefinition } from '../../effects/define';
import type { Host } from '../host';
import type { EffectNode, Run } from '../node';
import type { Pipelines } from '../pipelines';
import type { WaitSummary } from '../summary';

export const waitingEffects: CoreEffectDefinition[] = [];

export class Waits {
    public constructor(
        protected readonly sections: Sections,
        protected readonly nodes: Named<EffectNode | undefined>,
        protected readonly pipelines: Pipelines,
        protected readonly host: Host,
    ) {}

    /** Undefined for a node that never waits. */
    public attach(node: EffectNode): { run: Run; summary: WaitSummary } | undefined {
        if (node.effect.definition.await !== undefined) node.effect.site.at('await').error('Waits are not built yet.');
        return undefined;
    }
}
