import type { Localized } from '../i18n/text.ts';
import type { Repair } from './repair.ts';

/** `fixes` is the symptom, in the user's words. */
type RepairText = Localized<{ name: string; fixes: string }>;

/** Each repair exports its wording apart, so that the page script does not carry it. */
const TEXTS = import.meta.glob<RepairText>(['./*.ts', '!./{index,repair,runner,switches}.ts'], {
  import: 'text',
  eager: true,
});

export const findRepairText = (id: string): RepairText | undefined => TEXTS[`./${id}.ts`];

export const textOf = ({ id }: Repair) => findRepairText(id) as RepairText;
