import { join } from 'node:path';
import { createOpenaiChatDialect } from '../model/openai-chat.ts';
import { putOnPathWithNewerNode } from './newer-node.ts';
import { dummyKey, type RealCli, writeTestFile } from './real-cli.ts';

export const qwen: RealCli = {
  name: 'qwen',
  dialect: createOpenaiChatDialect({
    shell: (command) => ({ name: 'run_shell_command', input: { command, is_background: false } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  }),
  prepare(environment, modelUrl) {
    putOnPathWithNewerNode(environment, 'qwen');
    Object.assign(environment.env, {
      OPENAI_API_KEY: dummyKey,
      OPENAI_BASE_URL: `${modelUrl}/v1`,
      OPENAI_MODEL: 'scripted',
    });
    writeTestFile(join(environment.home, '.qwen/settings.json'), {
      security: { auth: { selectedType: 'openai' } },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      tools: { approvalMode: 'default' },
    });
  },
};
