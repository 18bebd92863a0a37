import { getErrorCode } from '../../lib/errors.ts';

/** Runs `print` and returns exit code 0. Ignores EPIPE, which means that a reader such as `head` closed the pipe. */
export async function printUntilClosed(print: () => Promise<void>): Promise<number> {
  try {
    await print();
  } catch (error) {
    if (getErrorCode(error) !== 'EPIPE') throw error;
  }
  return 0;
}
