import { defineConfig } from 'wxt';
import { LOOPBACK_MATCHES, OPTIONAL_MATCHES } from './lib/browser/matches.ts';
import { BUILD_TARGET } from './lib/engine/floor.ts';
import { vetoScript } from './lib/messages/page-channel.ts';
import { PAGE_SWITCHES } from './lib/repairs/switches.ts';

const BROWSER_KEYS: Record<string, object> = {
  // The first with `light-dark()`, which colours the extension's own pages.
  chrome: { minimum_chrome_version: '123' },
  firefox: {
    browser_specific_settings: {
      gecko: {
        id: 'lifeline@dsh-lifeline.invalid',
        strict_min_version: '140.0',
        data_collection_permissions: { required: ['none'] },
      },
      gecko_android: { strict_min_version: '142.0' },
    },
  },
  safari: { browser_specific_settings: { safari: { strict_min_version: '18.0' } } },
};

/** Lightning CSS's flag for `light-dark()`. Lowered, it would be invalid in a shadow root in every browser. */
const LIGHT_DARK = 1 << 20;

export default defineConfig({
  manifestVersion: 3,
  imports: false,
  vite: () => ({ build: { target: BUILD_TARGET }, css: { lightningcss: { exclude: LIGHT_DARK } } }),
  manifest: ({ browser }) => ({
    name: 'Lifeline for DSH',
    description: '__MSG_description__',
    default_locale: 'en',
    permissions: [
      'storage',
      'scripting',
      'activeTab',
      'alarms',
      'unlimitedStorage',
      ...(browser === 'safari' ? [] : ['notifications']),
    ],
    host_permissions: LOOPBACK_MATCHES,
    commands: {
      'page-panel': { description: '__MSG_pagePanel__', suggested_key: { default: 'Alt+Shift+L' } },
      'side-panel': { description: '__MSG_sidePanel__', suggested_key: { default: 'Alt+Shift+K' } },
    },
    optional_host_permissions: OPTIONAL_MATCHES,
    content_scripts: [{ matches: LOOPBACK_MATCHES, js: ['bridge.js'], run_at: 'document_start' }],
    ...BROWSER_KEYS[browser],
  }),
  hooks: {
    'build:publicAssets': (_wxt, assets) => {
      for (const { path, source } of PAGE_SWITCHES.map(vetoScript)) {
        assets.push({ relativeDest: path, contents: source });
      }
    },
    'build:manifestGenerated': ({ config }, manifest) => {
      if (config.browser !== 'safari') return;
      // Safari has no side panel, and its service workers are reported to stay dead after a phone locks.
      delete manifest.side_panel;
      manifest.permissions = manifest.permissions?.filter((permission) => permission !== 'sidePanel');
      Object.assign(manifest, { background: { scripts: ['background.js'], persistent: false } });
    },
  },
});
