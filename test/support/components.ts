import which from 'which';

const terminalSuites = ['command', 'contract', 'kitty', 'private-server', 'recorded-screens', 'multiple-terminals'];

/** The system programs that npm cannot install, and the test files that drive them. */
const components = [
  { programs: ['kitty', 'xterm', 'Xvfb'], files: terminalSuites.map((name) => `test/terminals/${name}.test.ts`) },
  {
    programs: ['mosquitto', 'openssl'],
    files: [
      ...['brokers', 'network-failures', 'safety', 'multi-device'].map((name) => `test/features/relay/${name}.test.ts`),
      'test/limits/relay.test.ts',
      'test/upgrade/stored-relay.test.ts',
    ],
  },
  { programs: ['openssl'], files: ['test/features/user-hooks/https.test.ts'] },
  { programs: ['zsh', 'fish'], files: ['test/app/cli/completions.test.ts'] },
  { programs: ['dunst', 'notify-send', 'Xvfb'], files: ['test/features/notifications/alerts.test.ts'] },
  {
    programs: [process.env.HCOM_TEST_TMUX ?? '/opt/hcom-test-tmux/bin/tmux'],
    files: ['test/tmux-plugin/plugin.test.ts'],
  },
  {
    programs: [process.env.HCOM_TEST_TPM ?? '/usr/share/tmux-plugin-manager/tpm'],
    files: ['test/tmux-plugin/tpm.test.ts'],
  },
  {
    programs: [process.env.HCOM_TEST_OLD_ZELLIJ ?? '/opt/hcom-test-zellij/bin/zellij'],
    files: ['test/terminals/old-zellij.test.ts'],
  },
];

/** Lists, and warns of, the test files that need a missing program. In CI it lists none, so that they run and fail. */
export function listUnrunnableTestFiles() {
  if (process.env.CI) return [];
  const path = `${process.env.PATH}:/usr/sbin`;
  return components.flatMap(({ programs, files }) => {
    const missing = programs.filter((program) => !which.sync(program, { path, nothrow: true }));
    if (missing.length === 0) return [];
    console.warn(`NOT RUN, missing ${missing.join(' and ')} (see .ci/install.d): ${files.join(' ')}`);
    return files;
  });
}
