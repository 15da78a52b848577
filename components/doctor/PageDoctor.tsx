import { examineTab } from '../../lib/tab/doctor/procedures.ts';
import type { Tab } from '../../lib/tab/tab.ts';
import { Doctor } from './Doctor.tsx';

export function PageDoctor({ tab }: { tab: Tab }) {
  return <Doctor examine={() => examineTab(tab)} />;
}
