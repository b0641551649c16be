// Writes docs/functions.md. Run it with: npx ts-node scripts/generate-function-reference.ts
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FUNCTION_GROUPS, type FunctionGroup } from '../src/language/expression/functions';
import { type FunctionDefinition, signatureOf } from '../src/language/expression/functions/define';

export const REFERENCE_PAGE = join(__dirname, '../docs/functions.md');

const INTRODUCTION = `# Functions

<!-- Generated from the functions' definitions by scripts/generate-function-reference.ts. -->

The functions of the [expression language](expressions.md). Names ignore case, and \`?\` marks an optional argument. A null argument makes the result null unless the description says otherwise. Results are shown as JSON.`;

function entry(definition: FunctionDefinition): string {
    const aliases = (definition.aliases ?? []).map((alias) => ` Also called \`${alias}\`.`).join('');
    const examples = definition.examples.map(([expression, result]) => `${expression}  →  ${result}`).join('\n');
    return `### \`${signatureOf(definition)}\`\n\n${definition.description}${aliases}\n\n\`\`\`text\n${examples}\n\`\`\``;
}

function contentsLine({ title, functions }: FunctionGroup): string {
    const names = functions.map(({ name }) => `\`${name}\``).join(', ');
    return `- [${title}](#${title.toLowerCase().replaceAll(' ', '-')}): ${names}`;
}

export function functionReference(): string {
    const sections = FUNCTION_GROUPS.flatMap(({ title, note, functions }) => [
        `## ${title}`,
        ...(note === undefined ? [] : [note]),
        ...functions.map(entry),
    ]);
    return `${[INTRODUCTION, FUNCTION_GROUPS.map(contentsLine).join('\n'), ...sections].join('\n\n')}\n`;
}

if (require.main === module) writeFileSync(REFERENCE_PAGE, functionReference());
