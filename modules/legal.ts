import { defineWxtModule } from 'wxt/modules';
import { legalFiles } from '../scripts/lib/legal.ts';

export default defineWxtModule((wxt) => {
  wxt.hook('build:publicAssets', (_wxt, assets) => {
    for (const [relativeDest, contents] of Object.entries(legalFiles()))
      assets.push({ relativeDest, contents });
  });
});
