/** What the service provides that is not a class. */
export const SETTINGS = Symbol('Settings');
export const POLICIES = Symbol('Policies');
export const LOGGER = Symbol('Logger');
