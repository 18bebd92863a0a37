import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { listBundledSkills } from '../../src/features/skills/skills.ts';
import { sendAndWaitForReply, startInProcessAgent } from '../features/workers/in-process-agent.ts';
import { callTool, createScript, replyText, runShell } from './model/script.ts';
import { claude } from './support/claude.ts';
import { codex } from './support/codex.ts';
import { launchRealAgent } from './support/launched-agent.ts';
import { createRealEnvironment } from './support/real-cli.ts';

/** Writes a PNG of 8 by 8 random pixels to `path`, and returns it in base64. */
function writeRandomPng(path: string) {
  const buildChunk = (type: string, data: Buffer) => {
    const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    framed.writeUInt32BE(data.length);
    framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
    return framed;
  };
  const rows = Array.from({ length: 8 }, () => Buffer.concat([Buffer.alloc(1), randomBytes(8 * 3)]));
  const png = Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    buildChunk('IHDR', Buffer.from('00000008000000080802000000', 'hex')),
    buildChunk('IDAT', deflateSync(Buffer.concat(rows))),
    buildChunk('IEND', Buffer.alloc(0)),
  ]);
  writeFileSync(path, png);
  return png.toString('base64');
}

/** Finds the `hcom COMMAND` line in the hcom-read-image skill, so that the test runs the documented command. */
function findSkillCommand(command: string) {
  const text = listBundledSkills().find(({ name }) => name === 'hcom-read-image')?.text ?? '';
  return text.split('\n').find((line) => line.startsWith(`hcom ${command} `)) ?? '';
}

test('Claude sends an image to a Codex worker, and receives its description from one send --wait', async () => {
  const { environment, model } = await createRealEnvironment(claude, codex);
  const imageBase64 = writeRandomPng(join(environment.project, 'shot.png'));
  await startInProcessAgent(environment, ...split(findSkillCommand('worker')).slice(1));
  const requester = await launchRealAgent(environment, 'claude');
  const workerScript = createScript(replyText('It says: disk full'));
  await requester.send(createScript(runShell(`${findSkillCommand('send')} ${workerScript}`)));

  const requesterRequest = await model.waitForRequest('It says: disk full', 'Type: multimodal-response');
  expect(requesterRequest.dialect).toBe(claude.dialect);
  const workerRequest = await model.waitForRequest(
    'What does the error say?',
    'Kind of image: screenshot',
    'Depth: detailed',
  );
  expect(workerRequest.dialect).toBe(codex.dialect);
  expect(workerRequest.text).toContain('Focus on: the red banner');
  expect(workerRequest.body.input.flatMap(({ content }) => content ?? [])).toContainEqual(
    expect.objectContaining({ type: 'input_image', image_url: `data:image/png;base64,${imageBase64}` }),
  );
  expect(JSON.stringify(requesterRequest.body)).not.toContain(imageBase64);
});

test('a Claude worker reads the image from the path in its prompt', async () => {
  const { environment, model } = await createRealEnvironment(claude);
  const path = join(environment.project, 'shot.png');
  const imageBase64 = writeRandomPng(path);
  await startInProcessAgent(environment, 'worker', 'eyes', '--', 'claude', '-p', '--tools', 'Read');
  const workerScript = createScript(callTool('Read', { file_path: path }), replyText('coloured noise'));
  const reply = await sendAndWaitForReply(
    environment,
    '@eyes',
    '--type',
    'multimodal-request',
    '--attach',
    path,
    '--',
    workerScript,
  );

  expect(reply).toMatchObject({ code: 0, type: 'multimodal-response', text: 'coloured noise' });
  expect(model.turns[0].text).toContain(`Attached: ${path}`);
  expect(JSON.stringify(model.turns.at(-1)?.body)).toContain(imageBase64);
});
