import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';

const INTERVAL_MS = 150;
const SKIPPED = /^\.|^node_modules$/;
/** Not data files: an effect may write to those, and each write would be a reload. */
const SOURCE = /\.(?:jsonc?|ya?ml|[cm]?[jt]s|tplg)$/i;

function stampOf(path: string, { ino, size, mtimeMs, ctimeMs }: Stats): string {
    return `${path} ${ino} ${size} ${mtimeMs} ${ctimeMs}\n`;
}

function fingerprint(path: string, seen?: Set<string>): string {
    try {
        const stats = statSync(path);
        if (!stats.isDirectory()) return seen === undefined || SOURCE.test(path) ? stampOf(path, stats) : '';
        const folders = seen ?? new Set<string>();
        if (folders.size === folders.add(realpathSync(path)).size) return '';
        const names = readdirSync(path).filter((name) => !SKIPPED.test(name));
        return path + names.map((name) => fingerprint(join(path, name), folders)).join('');
    } catch {
        // Gone or unreadable, which is a change like any other. Loading it says what is wrong.
        return '';
    }
}

/**
 * Tells when files have changed and then held still, since an editor may save in several steps. It polls: system
 * events do not cross a container's mount, and lose a file that is saved by renaming.
 */
export class Watch {
    private loaded: string;
    private latest: string;

    public constructor(private readonly paths: readonly string[]) {
        this.loaded = this.latest = this.look();
    }

    public hasChanged(): boolean {
        const earlier = this.latest;
        this.latest = this.look();
        if (this.latest !== earlier || this.latest === this.loaded) return false;
        this.loaded = this.latest;
        return true;
    }

    private look(): string {
        return this.paths.map((path) => fingerprint(path)).join('\n');
    }
}

/** Runs `work` again and again, never twice at once. The function that it gives stops that. */
export function keepChecking(work: () => Promise<void>): () => Promise<void> {
    let running = Promise.resolve();
    let timer: NodeJS.Timeout | undefined;
    const check = (): void => {
        running = work().then(() => void timer?.refresh());
    };
    timer = setTimeout(check, INTERVAL_MS);
    return () => {
        clearTimeout(timer);
        timer = undefined;
        return running;
    };
}
