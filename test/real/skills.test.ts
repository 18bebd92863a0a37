import { expect, test } from 'vitest';
import { listBundledSkills } from '../../src/features/skills/skills.ts';
import { claude } from './support/claude.ts';
import { codebuddy } from './support/codebuddy.ts';
import { codex } from './support/codex.ts';
import { copilot } from './support/copilot.ts';
import { gemini } from './support/gemini.ts';
import { kilo } from './support/kilo.ts';
import { opencode } from './support/opencode.ts';
import { pi } from './support/pi.ts';
import { qwen } from './support/qwen.ts';
import { createRealEnvironment } from './support/real-cli.ts';

const printModes = [
  { cli: claude, args: ['-p'] },
  { cli: codex, args: ['exec', '--skip-git-repo-check'] },
  { cli: gemini, args: ['--approval-mode', 'yolo', '-p'] },
  { cli: opencode, args: ['run'] },
  { cli: kilo, args: ['run'] },
  { cli: copilot, args: ['-p'] },
  { cli: pi, args: ['-p'] },
  { cli: codebuddy, args: ['-p'] },
  { cli: qwen, args: ['-p'] },
];

test.each(printModes)('$cli.name offers the installed skills to its model', async ({ cli, args }) => {
  const { environment, model } = await createRealEnvironment(cli);
  await environment.hcom('skills', 'install', cli.name);
  const { code, stderr } = await environment.start([cli.name, ...args, 'hello']).done;
  expect(code, stderr).toBe(0);
  const requestBodies = JSON.stringify(model.requests.map(({ body }) => body));
  expect(listBundledSkills().filter(({ name }) => requestBodies.includes(name))).toHaveLength(3);
});
