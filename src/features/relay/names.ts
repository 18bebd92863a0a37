/** Returns `BOXE` for `luna:BOXE`. */
export function parseDeviceSuffix(name: string): string | undefined {
  return /:([A-Z][A-Z0-9]*)$/.exec(name)?.[1];
}

/** Appends `:device` unless `name` already has a device suffix. */
export function qualifyName(name: string, device: string): string {
  return parseDeviceSuffix(name) ? name : `${name}:${device}`;
}

/** Removes the suffix of `name` if it is `device`. */
export function unqualifyName(name: string, device: string): string {
  return parseDeviceSuffix(name) === device ? name.slice(0, -device.length - 1) : name;
}

/** Converts a name as used on device `from` to the form used on device `to`. */
export function translateName(name: string, from: string, to: string): string {
  return unqualifyName(qualifyName(name, from), to);
}
