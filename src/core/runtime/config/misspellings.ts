import { distance } from 'fastest-levenshtein';
import { flattenTable } from './edit.ts';
import { type ConfigKey, configKeys, findKey } from './keys.ts';

/** Error messages for misspelled settings and those in the wrong section. Other unknown keys may belong to another program. */
export function findMisspelledKeys(document: object, file: string): string[] {
  const unknownPaths = Object.keys(flattenTable({ ...document })).filter(
    (path) => !configKeys.some((key) => key.path === path),
  );
  return unknownPaths.flatMap((path) => {
    const intendedKey = findIntendedKey(path.toLowerCase().replaceAll('-', '_'));
    return intendedKey ? `${path} in ${file} is not a setting. Did you mean ${intendedKey.path}?` : [];
  });
}

function findIntendedKey(path: string): ConfigKey | undefined {
  const section = path.slice(0, path.lastIndexOf('.') + 1);
  if (section === '') return findKey(path);
  const misspelledKey = configKeys.find((key) => key.path.startsWith(section) && distance(key.path, path) <= 1);
  const isHcomSection = configKeys.some((key) => distance(`${key.path.split('.')[0]}.`, section) <= 1);
  return misspelledKey ?? (isHcomSection ? findKey(path.slice(section.length)) : undefined);
}
