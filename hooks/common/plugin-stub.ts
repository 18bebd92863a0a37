import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { PluginOptions } from './plugin-protocol.ts';

/**
 * Builds the module that a CLI loads, which starts the bundle `entry` with `options`. A no-op if hcom is uninstalled.
 */
export function buildPluginStub<Options extends PluginOptions>(entry: string, options: Options): string {
  const bundleUrl = pathToFileURL(createRequire(import.meta.url).resolve(`hcom/dist/${entry}.js`));
  return `// Written by hcom.
export default async function hcom(host) {
  const plugin = await import(${JSON.stringify(bundleUrl)}).catch(() => undefined);
  return plugin?.start(host, ${JSON.stringify(options)}) ?? {};
}
`;
}
