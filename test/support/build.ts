/** Tests drive the built command, so each run starts from a fresh build. */
export default async function buildOnce() {
  await import('../../scripts/build.ts');
}
