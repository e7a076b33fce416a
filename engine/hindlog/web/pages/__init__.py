"""Hindlog's own pages, one module each. routes.py gives them their addresses."""
