import { join } from 'node:path';
import { anthropicMessages } from '../model/anthropic-messages.ts';
import { dummyKey, putOnPath, type RealCli, writeTestFile } from './real-cli.ts';

export const claude: RealCli = {
  name: 'claude',
  dialect: anthropicMessages,
  prepare(environment, modelUrl) {
    putOnPath(environment, 'claude');
    Object.assign(environment.env, {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: dummyKey,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
      XDG_RUNTIME_DIR: environment.createDirectory('run'),
      // As root, Claude Code rejects bypass mode outside a container.
      ...(process.getuid?.() === 0 && { IS_SANDBOX: '1' }),
    });
    writeTestFile(join(environment.home, '.claude.json'), {
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      hasSeenAutoDefaultNotice: true,
      customApiKeyResponses: { approved: [dummyKey.slice(-20)], rejected: [] },
      projects: { [environment.project]: { hasTrustDialogAccepted: true } },
    });
    // Auto mode, the default, would ask the scripted model to classify each command.
    writeTestFile(join(environment.home, '.claude/settings.json'), {
      permissions: { defaultMode: 'default' },
      skipDangerousModePermissionPrompt: true,
    });
  },
};
