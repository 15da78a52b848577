import { MASTER_SWITCH } from '../messages/page-channel.ts';
import { REPAIRS } from './index.ts';

/** The switches that the page script reads as it starts. */
export const PAGE_SWITCHES = [MASTER_SWITCH, ...REPAIRS.map(({ id }) => id)];
