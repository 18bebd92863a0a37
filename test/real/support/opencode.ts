import { join } from 'node:path';
import { createOpenaiChatDialect } from '../model/openai-chat.ts';
import { dummyKey, putOnPath, type RealCli, writeTestFile } from './real-cli.ts';

export const createOpenCodeVariant = (name: string): RealCli => ({
  name,
  dialect: createOpenaiChatDialect({
    shell: (command) => ({ name: 'bash', input: { command, description: 'Runs a command' } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  }),
  prepare(environment, modelUrl) {
    putOnPath(environment, name);
    for (const feature of ['MODELS_FETCH', 'AUTOUPDATE', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS']) {
      environment.env[`${name.toUpperCase()}_DISABLE_${feature}`] = '1';
    }
    // OpenCode installs the plugin types from npm before it loads a plugin.
    environment.env.npm_config_offline = 'true';
    const options = { baseURL: `${modelUrl}/v1`, apiKey: dummyKey };
    writeTestFile(join(environment.home, `.config/${name}/${name}.json`), {
      $schema: 'https://opencode.ai/config.json',
      share: 'disabled',
      model: 'scripted/model',
      enabled_providers: ['scripted'],
      provider: { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { model: {} } } },
      permission: { bash: 'ask' },
    });
  },
});

export const opencode = createOpenCodeVariant('opencode');
