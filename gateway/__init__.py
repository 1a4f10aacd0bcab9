"""Laneway's edge: protocols in, checked messages out. Nothing here is public API."""
