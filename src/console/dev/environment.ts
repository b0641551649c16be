import { existsSync } from 'node:fs';
import { parseEnvironmentFile } from '../../config/environment-file';

/** Keeps an environment in step with `.env`. A variable that the shell has set still wins. */
export class EnvironmentFile {
    /** The names whose values came from the file. */
    private readonly owned = new Set<string>();

    public constructor(
        public readonly path: string,
        private readonly environment: Record<string, string | undefined>,
    ) {
        for (const [name, value] of this.read()) if ((environment[name] ??= value) === value) this.owned.add(name);
    }

    /** Throws, and changes nothing, when the file has a mistake. */
    public reload(): void {
        const variables = this.read();
        for (const name of this.owned) Reflect.deleteProperty(this.environment, name);
        this.owned.clear();
        for (const [name, value] of variables) {
            if (this.environment[name] !== undefined) continue;
            this.environment[name] = value;
            this.owned.add(name);
        }
    }

    private read(): Map<string, string> {
        return existsSync(this.path) ? parseEnvironmentFile(this.path) : new Map<string, string>();
    }
}
