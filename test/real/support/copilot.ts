import { join } from 'node:path';
import { createOpenaiChatDialect } from '../model/openai-chat.ts';
import { putOnPath, type RealCli, writeTestFile } from './real-cli.ts';

export const copilot: RealCli = {
  name: 'copilot',
  dialect: createOpenaiChatDialect({
    shell: (command) => ({ name: 'bash', input: { command, description: 'Runs a command' } }),
    write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
  }),
  prepare(environment, modelUrl) {
    putOnPath(environment, 'copilot');
    Object.assign(environment.env, {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
      COPILOT_MODEL: 'gpt-4.1',
    });
    // biome-ignore format: the key is Copilot's
    writeTestFile(join(environment.home, '.copilot/config.json'), { 'trustedFolders': [environment.project] });
  },
};
