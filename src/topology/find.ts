import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EffectError } from '../base/errors';
import { suggest } from '../base/suggest';
import { FORMATS, isFolder, nameOf, TOPOLOGY_FOLDER, topologyFilesIn } from './read';

/** The `topologies` folder here, or else the one beside the connectors' folder. */
export function topologyFolderFor(connectors: string): string {
    const beside = join(isFolder(connectors) ? connectors : dirname(connectors), '..', TOPOLOGY_FOLDER);
    return [TOPOLOGY_FOLDER, beside].find(isFolder) ?? TOPOLOGY_FOLDER;
}

/** A path as it is, or the file that a bare name means, here or in the folder of topologies. */
export function findTopologyFile(given: string, connectors: string): string {
    const endings = ['', ...FORMATS];
    const found = [given, join(topologyFolderFor(connectors), given)]
        .flatMap((path) => endings.map((ending) => path + ending))
        .find((path) => existsSync(path) && !isFolder(path));
    if (found !== undefined) return found;
    const folder = [given, dirname(given)].find((path) => path !== '.' && isFolder(path));
    const names = new Set(topologyFilesIn(folder ?? topologyFolderFor(connectors)).map(nameOf));
    const cause = isFolder(given) ? `"${given}" is a folder, not a topology.` : `There is no topology "${given}".`;
    throw new EffectError('input', cause + suggest(nameOf(given), names));
}
