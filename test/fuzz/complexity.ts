import fc from 'fast-check';
import { listWords } from './mutation.ts';
import { type FuzzTarget, runTarget } from './target.ts';

interface RepeatedInput {
  head: string;
  piece: string;
  tail: string;
}

const baseLength = 20_000;
/** At 8 times the input, a linear parser takes 8 times as long (more if the heap fills), and a quadratic one 64. */
const maxRatio = 32;
const minMeasurableMs = 4;

/** Repeats a substring within a sample, and rejects if CPU time grows faster than linearly with the input length. */
export function checkComplexity(target: FuzzTarget, parameters: fc.Parameters<[RepeatedInput]>) {
  const assertLinear = async (input: RepeatedInput) => {
    if ((await measureCpuMs(target, input, baseLength)) < minMeasurableMs) return;
    const [short, long] = [
      await measureMinCpuMs(target, input, baseLength),
      await measureMinCpuMs(target, input, 8 * baseLength),
    ];
    if (long < maxRatio * Math.max(short, minMeasurableMs)) return;
    throw new Error(
      `${short.toFixed()} ms for ${baseLength} characters, but ${long.toFixed()} ms for eight times as many`,
    );
  };
  return fc.assert(fc.asyncProperty(fc.noBias(createInputArbitrary(target)), assertLinear), {
    ...parameters,
    endOnFailure: true,
  });
}

function createInputArbitrary(target: FuzzTarget): fc.Arbitrary<RepeatedInput> {
  const word = fc.oneof(fc.constantFrom(...listWords(target)), fc.constantFrom(' ', ...(target.words ?? [])));
  const words = fc.array(word, { maxLength: 2 }).map((parts) => parts.join(''));
  return fc
    .tuple(fc.constantFrom(...target.samples), fc.nat(), fc.nat(40), words, words, fc.boolean())
    .map(([sample, position, span, piece, suffix, shouldKeepRest]) => {
      const index = position % (sample.length + 1);
      const tail = suffix + (shouldKeepRest ? sample.slice(index) : '');
      return { head: sample.slice(0, index), piece: piece || sample.slice(index, index + span + 1) || ' ', tail };
    });
}

async function measureMinCpuMs(target: FuzzTarget, input: RepeatedInput, size: number) {
  const first = await measureCpuMs(target, input, size);
  return first > 1000
    ? first
    : Math.min(first, await measureCpuMs(target, input, size), await measureCpuMs(target, input, size));
}

async function measureCpuMs(target: FuzzTarget, { head, piece, tail }: RepeatedInput, size: number) {
  const text = head + piece.repeat(size / piece.length) + tail;
  const before = process.cpuUsage();
  await runTarget(target, text, 5000);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
