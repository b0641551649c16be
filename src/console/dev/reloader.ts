import { messageOf } from '../../base/errors';
import { errorsIn, formatProblems, type Problem, ProblemsError } from '../../config/problems';
import type { DevView } from '../views';
import { EnvironmentFile } from './environment';
import { heldIn } from './held';
import type { DevParts } from './routes';
import { Watch } from './watch';

export interface ReloadOptions {
    readonly connectors: string;
    readonly topologies: string;
    readonly environmentFile: string;
    /** It is changed in place when `environmentFile` changes. */
    readonly environment: Record<string, string | undefined>;
    /** Gets the result of each load, as text for a person. */
    readonly tell: (text: string) => void;
}

/** Loads what has changed, and remembers what is wrong with it. */
export class Reloader {
    private readonly configuration: Watch;
    private readonly diagrams: Watch;
    private readonly environmentFile: EnvironmentFile;
    private configurationProblems: readonly Problem[] = [];
    private revision = 0;
    private hasLoaded = false;

    public constructor(
        private readonly options: ReloadOptions,
        private readonly parts: DevParts,
    ) {
        this.configuration = new Watch([options.connectors, options.environmentFile]);
        this.diagrams = new Watch([options.topologies]);
        this.environmentFile = new EnvironmentFile(options.environmentFile, options.environment);
    }

    private get problems(): Problem[] {
        return [...this.configurationProblems, ...this.parts.topologies.problems];
    }

    /** What runs although the saved files have mistakes. */
    private get running(): string {
        const { stopped } = this.parts.topologies;
        if (!this.hasLoaded) return 'Nothing runs until they are mended.';
        if (stopped.length === 0) return 'The last good version keeps running.';
        return `Until they are mended, ${stopped.map((name) => `"${name}"`).join(', ')} cannot run. The rest keeps running.`;
    }

    public view(): DevView {
        const problems = this.problems.map(({ severity, file, line, column, message }) => ({
            severity,
            message,
            place: file && `${file}:${line}:${column}`,
        }));
        return { revision: this.revision, problems, running: this.running, held: heldIn(this.parts.runner).length };
    }

    /** With a mistake the worker starts empty, so that the console can show it. */
    public async begin(): Promise<void> {
        const isLoaded = await this.loadConfiguration();
        if (!isLoaded) await this.parts.workers.load([]);
        this.finish(isLoaded);
    }

    public async check(): Promise<void> {
        const [configuration, diagrams] = [this.configuration.hasChanged(), this.diagrams.hasChanged()];
        if (!configuration && !diagrams) return;
        if (configuration) await this.loadConfiguration();
        const isLoaded = errorsIn(this.configurationProblems).length === 0;
        this.finish(isLoaded);
        this.options.tell(errorsIn(this.problems).length === 0 ? 'Reloaded.' : this.running);
    }

    private async loadConfiguration(): Promise<boolean> {
        const { connectors } = this.options;
        const { workers } = this.parts;
        try {
            this.environmentFile.reload();
            await workers.load(connectors);
            this.configurationProblems = workers.runtime.problems;
            this.hasLoaded = true;
            return true;
        } catch (error) {
            const whole: Problem = {
                severity: 'error',
                file: '',
                line: 1,
                column: 1,
                message: messageOf(error),
            };
            this.configurationProblems = error instanceof ProblemsError ? error.problems : [whole];
            return false;
        }
    }

    /** Topologies wait for a good configuration, or each node that it lacks would be reported as well. */
    private finish(isLoaded: boolean): void {
        const { workers, topologies, runner } = this.parts;
        if (isLoaded) topologies.reload(workers.runtime);
        runner.replaceTopologies(topologies.good);
        this.revision++;
        if (this.problems.length > 0) this.options.tell(workers.secrets.mask(formatProblems(this.problems)));
    }
}
