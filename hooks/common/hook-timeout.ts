/** The timeout of hcom's hook, which may run slow user hooks. Most CLIs default to one minute. */
export const hookTimeoutSeconds = 600;
