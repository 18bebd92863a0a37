import { join } from 'node:path';
import { createOpenaiChatDialect } from '../model/openai-chat.ts';
import { putOnPathWithNewerNode } from './newer-node.ts';
import { dummyKey, type RealCli, writeTestFile } from './real-cli.ts';

export const codebuddy: RealCli = {
  name: 'codebuddy',
  dialect: createOpenaiChatDialect({
    shell: (command) => ({ name: 'Bash', input: { command } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  }),
  prepare(environment, modelUrl) {
    putOnPathWithNewerNode(environment, 'codebuddy');
    Object.assign(environment.env, { CODEBUDDY_API_KEY: dummyKey, DISABLE_TELEMETRY: '1', DISABLE_AUTOUPDATER: '1' });
    const url = `${modelUrl}/v1/chat/completions`;
    writeTestFile(join(environment.home, '.codebuddy/models.json'), {
      models: [{ id: 'scripted', name: 'scripted', vendor: 'OpenAI', apiKey: dummyKey, url, supportsToolCall: true }],
    });
    writeTestFile(join(environment.home, '.codebuddy/settings.json'), {
      model: 'custom-local:scripted',
      trustedDirectories: [environment.project],
    });
  },
};
