/** dsh's own bundles use regular expressions with lookbehind, which older versions cannot parse. */
export const OLDEST_SAFARI = '16.4';

/** The extension asks for Chrome 123 and Safari 18, but the companion serves the same files to older phones. */
export const BUILD_TARGET = ['chrome116', 'firefox140', `safari${OLDEST_SAFARI}`];
