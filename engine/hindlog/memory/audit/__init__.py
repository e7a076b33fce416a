"""Finds what could be tidied in the memory files. Only `scanning` queues anything."""
