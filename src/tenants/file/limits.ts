/** The limits of one call that applies entries. The command line splits a file into calls within them. */
export const MAX_ENTRIES_PER_CALL = 500;
export const MAX_CALL_MIB = 8;
/** Enough for a tenant with several thousand endpoints. */
export const MAX_VALUES_PER_CALL = 100_000;
