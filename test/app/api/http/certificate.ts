import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { TestEnvironment } from '../../../support/test-environment.ts';

/** Creates a private CA, and a certificate and key for 127.0.0.1 signed by it. Returns their paths. */
export function createCertificate(environment: TestEnvironment) {
  const [ca, caKey, cert, key] = ['ca', 'ca-key', 'cert', 'key'].map((name) => join(environment.root, `${name}.pem`));
  const runOpensslReq = (options: string, ...files: string[]) => {
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ${options}`.split(' ');
    execFileSync('openssl', [...args, ...files], { env: environment.env, stdio: 'pipe' });
  };
  runOpensslReq('-subj /CN=authority', '-out', ca, '-keyout', caKey);
  const signingArgs = ['-CA', ca, '-CAkey', caKey];
  runOpensslReq('-subj /CN=server -addext subjectAltName=IP:127.0.0.1', ...signingArgs, '-out', cert, '-keyout', key);
  return { ca, cert, key };
}
