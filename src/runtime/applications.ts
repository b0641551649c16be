import type { Sections } from '../config/sections';
import type { Site } from '../config/site';
import type { Authenticators } from './authenticators';
import type { Surroundings } from './effect';

/** The `applications` section, compiled. */
export class Applications {
    public constructor(
        protected readonly sections: Sections,
        protected readonly authenticators: Authenticators,
        protected readonly around: Surroundings,
        /** The names of hand-written applications; undefined when the host may still add some. */
        protected readonly handWritten: readonly string[] | undefined,
    ) {}

    /** Compiles every application, so that each mistake is reported. */
    public compileAll(): void {
        for (const { site } of this.sections.applications.values()) site.error('Applications are not built yet.');
    }

    public named(name: string, site: Site): { id: string; settings: readonly string[] } {
        this.sections.applications.find(name, site);
        return { id: name, settings: [] };
    }
}
