"""DeepSeek Harness: the plugin, patch files, and the plugins that Hindlog replaces."""
