import * as z from 'zod';
import { getErrorMessage, HcomError } from '../../lib/errors.ts';
import type { BundleInput } from './bundles.ts';

const refSchema = z.union([z.string(), z.int().transform(String)]);
const transcriptRefSchema = z
  .object({ range: refSchema, detail: z.string().default('normal') })
  .transform(({ range, detail }) => `${range}:${detail}`);

// Strict, because a list placed next to `refs` instead of inside it would be silently ignored.
const bundleInputSchema = z.strictObject({
  title: z.string(),
  description: z.string(),
  refs: z
    .strictObject({
      events: z.array(refSchema).default([]),
      files: z.array(z.string()).default([]),
      transcript: z.array(z.union([refSchema, transcriptRefSchema])).default([]),
    })
    .prefault({}),
  extends: z
    .string()
    .nullish()
    .transform((id) => id ?? undefined),
});

/** Parses a bundle from `json`. `source` names the input in error messages. */
export function parseBundleInput(json: string, source: string): BundleInput {
  try {
    return bundleInputSchema.parse(JSON.parse(json));
  } catch (error) {
    const errorMessage = error instanceof z.ZodError ? z.prettifyError(error) : getErrorMessage(error);
    throw new HcomError(
      `${source} must be JSON such as {"title", "description", "refs": {"events", "files", "transcript"}}.\n${errorMessage}`,
    );
  }
}
