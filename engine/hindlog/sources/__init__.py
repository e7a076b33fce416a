"""One reader per log format: bytes in, plain records out."""
