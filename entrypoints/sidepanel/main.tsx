import { mountExtensionPage } from '../../components/mount.tsx';
import { SidePanel } from '../../components/SidePanel.tsx';
import { connectExtensionPage } from '../../lib/browser/messaging.ts';

mountExtensionPage(connectExtensionPage(), <SidePanel />);
