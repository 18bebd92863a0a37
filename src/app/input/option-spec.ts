/** An option's flags in commander's syntax, its description, and its value parser, which throws what it expected. */
export type OptionSpec = readonly [
  flags: string,
  description: string,
  parse?: (value: string, previous: never) => unknown,
];
