"""Keeps a DSH runtime alive until stdin closes. Runs in DSH's own virtual environment."""

import os
import sys

from deepseek_harness import DeepSeekHarness

if __name__ == "__main__":
    home = os.environ["DSH_HOME"]
    no_model = {"base_url": "http://127.0.0.1", "api_key": "unused"}
    with DeepSeekHarness(dsh_home=home, cwd=home, env={"DSH_TELEMETRY_DISABLED": "1"}, **no_model):
        print("ready", flush=True)
        sys.stdin.read()
