"""DeepSeek Harness's session logs."""
