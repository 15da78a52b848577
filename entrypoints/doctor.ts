import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { examine } from '../lib/doctor/examine.ts';

/** The popup runs this in a tab that has no panel: a 401 text, a proxy's page, a site that is not enabled. */
export default defineUnlistedScript(() => examine());
