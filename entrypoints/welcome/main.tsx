import { mountExtensionPage } from '../../components/mount.tsx';
import { Welcome } from '../../components/welcome/Welcome.tsx';
import { connectExtensionPage } from '../../lib/browser/messaging.ts';
import { readShortcuts } from '../../lib/browser/shortcuts.ts';

mountExtensionPage(connectExtensionPage(), <Welcome shortcuts={await readShortcuts()} />);
