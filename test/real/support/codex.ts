import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { openaiResponses } from '../model/openai-responses.ts';
import { dummyKey, putOnPath, type RealCli, writeTestFile } from './real-cli.ts';

export const codex: RealCli = {
  name: 'codex',
  dialect: openaiResponses,
  prepare(environment, modelUrl) {
    putOnPath(environment, 'codex');
    environment.env.SCRIPTED_MODEL_KEY = dummyKey;
    const provider = {
      name: 'scripted',
      base_url: `${modelUrl}/v1`,
      env_key: 'SCRIPTED_MODEL_KEY',
      wire_api: 'responses',
      request_max_retries: 0,
      stream_max_retries: 0,
    };
    const config = {
      // An older `model` opens an upgrade dialog.
      model: 'gpt-6-sol',
      model_provider: 'scripted',
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: { daemon_updates: false },
      // Otherwise Codex would write these keys to the file itself.
      tui: { screen_reader_detection_done: true, show_tooltips: false },
      model_providers: { scripted: provider },
      projects: { [environment.project]: { trust_level: 'trusted' } },
    };
    writeTestFile(join(environment.home, '.codex/config.toml'), `${stringify(config)}\n`);
  },
};
