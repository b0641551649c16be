import type { Site } from '../config/site';
import type { Template } from '../language/template';

/** Reports a placeholder that would let a message or a user choose a file or a database. */
export function requireConfigured(template: Template, site: Site): void {
    for (const { source } of template.placeholders.filter(({ origin }) => origin !== 'configuration')) {
        site.error(
            `${site.label} cannot depend on ${source}. Write it out, or use $(env:NAME).`,
            template.source.indexOf(source),
        );
    }
}
