"""What agents are given: tools, the text at a session's start, and the setup that wires them in."""
