import { HcomError } from '../../lib/errors.ts';
import type { Agent } from '../../store/agent-record.ts';
import { findAgent, findOldestFreeName } from '../../store/agents.ts';
import type { Store } from '../../store/store.ts';

/** The name under which the user sends and receives messages. */
export const userName = 'bigboss';

const reservedNames = ['all', 'self', 'hcom', userName];
const consonants = 'bdfghklmnprstvz';
const vowels = 'aeiou';
const maxAttempts = 200;

export function getDisplayName({ name, tag }: Pick<Agent, 'name' | 'tag'>): string {
  return tag ? `${tag}-${name}` : name;
}

/** The display name of the agent with base name `name`, or `name` itself if there is no such agent. */
export function resolveDisplayName(store: Store, name: string): string {
  return getDisplayName(findAgent(store, name) ?? { name });
}

/** An unused random four-letter name or, after `maxAttempts` collisions, the name that has been free longest. */
export function generateName(store: Store): string {
  const pickRandomCharacter = (characters: string): string => characters.charAt(Math.random() * characters.length);
  for (let attempt = 0; attempt < maxAttempts; attempt++) {
    const name = [consonants, vowels, consonants, vowels].map(pickRandomCharacter).join('');
    if (!findAgent(store, name)) return name;
  }
  const name = findOldestFreeName(store);
  if (name) return name;
  throw new HcomError('no agent name is available. Stop some agents, or run: hcom reset');
}

/** Validates a user-supplied agent name and returns it in lower case. */
export function parseAgentName(inputName: string): string {
  const name = inputName.toLowerCase();
  if (reservedNames.includes(name) || /^(ext|sys)_/.test(name)) {
    throw new HcomError(`the name '${name}' is reserved. Choose another.`);
  }
  if (/^[a-z0-9][a-z0-9_]{0,63}$/.test(name)) return name;
  throw new HcomError(`invalid name '${inputName}'. Use up to 64 letters, digits and '_'; for a group, set a tag.`);
}
