"""Seeded corpora, and a runner that times Hindlog beside its peers."""
