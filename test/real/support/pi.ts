import { join } from 'node:path';
import { createOpenaiChatDialect } from '../model/openai-chat.ts';
import { putOnPathWithNewerNode } from './newer-node.ts';
import { dummyKey, type RealCli, writeTestFile } from './real-cli.ts';

export const pi: RealCli = {
  name: 'pi',
  dialect: createOpenaiChatDialect({
    shell: (command) => ({ name: 'bash', input: { command } }),
    write: (path, content) => ({ name: 'write', input: { path, content } }),
  }),
  prepare(environment, modelUrl) {
    putOnPathWithNewerNode(environment, 'pi');
    environment.env.PI_OFFLINE = '1';
    const scripted = { baseUrl: `${modelUrl}/v1`, api: 'openai-completions', apiKey: dummyKey };
    writeTestFile(join(environment.home, '.pi/agent/models.json'), {
      providers: { scripted: { ...scripted, models: [{ id: 'model' }] } },
    });
  },
};
