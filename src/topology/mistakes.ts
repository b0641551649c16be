import type { Problem } from '../config/problems';
import type { Place } from './model';

export function error(place: Place, message: string): Problem {
    return { severity: 'error', ...place, message };
}

export function warning(place: Place, message: string): Problem {
    return { severity: 'warning', ...place, message };
}
