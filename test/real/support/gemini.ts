import { join } from 'node:path';
import { geminiContent } from '../model/gemini-content.ts';
import { dummyKey, putOnPath, type RealCli, writeTestFile } from './real-cli.ts';

export const gemini: RealCli = {
  name: 'gemini',
  dialect: geminiContent,
  prepare(environment, modelUrl) {
    putOnPath(environment, 'gemini');
    Object.assign(environment.env, { GEMINI_API_KEY: dummyKey, GOOGLE_GEMINI_BASE_URL: modelUrl });
    writeTestFile(join(environment.home, '.gemini/trustedFolders.json'), { [environment.project]: 'TRUST_FOLDER' });
    writeTestFile(join(environment.home, '.gemini/settings.json'), {
      // Without `model.name`, Gemini CLI would ask the scripted model to choose a model.
      model: { name: 'gemini-2.5-flash' },
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    });
  },
};
