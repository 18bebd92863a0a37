import { dirname, join } from 'node:path';

/** Where `.ci/install.d/install.sh` puts the current LTS, with npm 12. */
const ltsBinDirectory = process.env.HCOM_TEST_LTS ?? '/opt/hcom-test-lts/bin';

export const nodeRuntimes = [
  { label: 'Node 20', bin: dirname(process.execPath), versions: /^v20\./ },
  { label: 'Node 26 and npm 12', bin: ltsBinDirectory, versions: /^v26\..*\n12\./ },
];

/** Each `source` is a heading of docs/install.md. `env` is the whole environment of npm and the installed hcom. */
export function listInstallations(root: string) {
  return nodeRuntimes.flatMap((node) =>
    ['From git', 'From a tarball'].map((source) => {
      const title = `${source}, on ${node.label}`;
      const prefix = join(root, title);
      const env = {
        PATH: [join(prefix, 'bin'), node.bin, '/usr/bin', '/bin'].join(':'),
        npm_config_prefix: prefix,
        npm_config_cache: join(root, 'npm cache'),
        npm_config_prefer_offline: 'true',
        npm_config_audit: 'false',
        npm_config_update_notifier: 'false',
        npm_config_better_sqlite3_local_prebuilds: join(root, 'prebuilds'),
      };
      return { title, source, prefix, env };
    }),
  );
}

export const nextVersion = '99.0.0';
export const getTarballPath = (root: string, version: string) => join(root, `hcom-${version}.tgz`);
