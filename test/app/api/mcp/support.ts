import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { packageRoot, type TestEnvironment } from '../../../support/test-environment.ts';
import { createHttpClient } from '../http/support.ts';

export const shimPath = join(packageRoot, 'bin/hcom');

const transports = {
  stdio: async (environment: TestEnvironment, name?: string) =>
    new StdioClientTransport({
      command: shimPath,
      args: ['mcp', ...(name ? ['--as', name] : [])],
      env: environment.env,
      cwd: environment.project,
    }),
  http: async (environment: TestEnvironment, name?: string) => {
    const { url, authorization } = await createHttpClient(environment);
    const address = new URL(`${url}/mcp?as=${name}&dir=${environment.project}`);
    return new StreamableHTTPClientTransport(address, { requestInit: { headers: { authorization } } });
  },
};

/** Connects the SDK's client. `call` returns a tool's text, prefixed with FAILED on error. */
export async function connectMcpClient(environment: TestEnvironment, kind: keyof typeof transports, name?: string) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(await transports[kind](environment, name));
  environment.onClose(() => client.close());
  const call = async (name: string, input = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return `${isError ? 'FAILED ' : ''}${content[0].text}`;
  };
  return { client, call };
}
