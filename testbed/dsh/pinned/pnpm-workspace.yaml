# dsh 0.1.0-rc.8 declares caret ranges for the Cordis family. Newer releases in
# those ranges crash it at start, so each is held at the version rc.8 shipped with.
overrides:
  "@deepseek-ai/cordis": 4.0.1
  "@deepseek-ai/cosmokit": 1.8.2
  "@deepseek-ai/schemastery": 3.18.1
  "@deepseek-ai/cordis-plugin-group": 1.0.1
  "@deepseek-ai/cordis-plugin-hmr": 1.0.16
  "@deepseek-ai/cordis-plugin-include": 1.0.6
  "@deepseek-ai/cordis-plugin-loader": 1.0.2
  "@deepseek-ai/cordis-plugin-timer": 1.1.3
