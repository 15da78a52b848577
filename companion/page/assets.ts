/** The scripts that dsh's page fetches from the companion, by their path from the page. */
export const ASSETS = { panel: 'lifeline-assets/panel.js', polyfills: 'lifeline-assets/polyfills.js' };

/** The script that goes into the page itself. */
export const HEAD_SCRIPT = 'lifeline-assets/head.js';
