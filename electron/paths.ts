import { join } from 'node:path';

/** A path inside the package. This code runs built, from `dist/electron`. */
export const packagePath = (...parts: string[]): string => join(import.meta.dirname, '..', '..', ...parts);

export const iconPath = (name: string): string => packagePath('electron', 'icons', `${name}.png`);
