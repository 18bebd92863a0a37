import type { ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { Caller, CallerProcess } from '../../../core/agents/caller.ts';
import type { CommandResult } from '../../../core/runtime/command-result.ts';
import type { RuntimeContext } from '../../../core/runtime/runtime-context.ts';
import type { Agent } from '../../../store/agent-record.ts';
import { runChildCommand } from '../../use-cases/child-command.ts';
import { callRemoteCommand } from '../../use-cases/remote.ts';

export interface ToolResult {
  readonly text: string;
  readonly isError?: boolean;
}

/** The process that serves a client. */
export interface McpHost {
  readonly runtime: RuntimeContext;
  readonly isInDaemon: boolean;
}

export interface ToolContext extends McpHost {
  readonly agent: Agent;
  readonly caller: Caller;
  readonly origin: CallerProcess;
  /** Aborts when the client cancels the call or disconnects. */
  readonly signal: AbortSignal;
  /** Sends a result that holds messages. Resolves once the client has it, and rejects if it never will. */
  deliver(result: ToolResult): Promise<void>;
}

export interface Tool<Input = never> {
  readonly description: string;
  readonly annotations: ToolAnnotations;
  readonly inputSchema: z.ZodObject;
  /** Its return value is ignored if it has called `deliver`. */
  run(context: ToolContext, input: Input): Promise<ToolResult | undefined> | ToolResult;
}

// Clients decide by the annotations whether to ask the user, so spawning and killing must be marked destructive.
export const readOnlyAnnotations = createAnnotations({ isReadOnly: true });
export const additiveAnnotations = createAnnotations({});
export const spawnAnnotations = createAnnotations({ isDestructive: true, reachesOutside: true });
export const killAnnotations = createAnnotations({ isDestructive: true });

export const secondsSchema: z.ZodNumber = z.number().min(0).max(3600);
export const countSchema: z.ZodNumber = z.int().min(1).max(1000);

const childTimeoutSeconds = 120;

export function defineTool<Shape extends z.ZodRawShape>({
  shape,
  ...tool
}: Omit<Tool<z.infer<z.ZodObject<Shape>>>, 'inputSchema'> & { shape: Shape }): Tool {
  return { ...tool, inputSchema: z.strictObject(shape) };
}

/** Runs a command as the client's agent, in a process of its own. */
export async function runToolInChild(
  { runtime, agent, origin }: ToolContext,
  args: readonly string[],
): Promise<ToolResult> {
  const command = {
    argv: [`--name=${agent.name}`, ...args],
    cwd: origin.cwd,
    env: origin.env,
    timeoutSeconds: childTimeoutSeconds,
  };
  return toToolResult(await runChildCommand(runtime.paths, command));
}

export async function runToolOnDevice(
  context: ToolContext,
  device: string,
  title: string,
  args: string[],
): Promise<ToolResult> {
  return toToolResult(
    await callRemoteCommand(context.runtime, context.caller, device, { title, args }, context.signal),
  );
}

/** Sets every hint, because MCP's defaults are destructive and open to the outside. */
function createAnnotations({ isReadOnly = false, isDestructive = false, reachesOutside = false }): ToolAnnotations {
  // biome-ignore format: the keys are MCP's
  return { 'readOnlyHint': isReadOnly, 'destructiveHint': isDestructive, 'openWorldHint': reachesOutside };
}

/** Exit code 2 is a launch that is still in progress. */
function toToolResult({ stdout, stderr, exitCode }: CommandResult): ToolResult {
  return { text: stdout + stderr, isError: exitCode === 1 };
}
