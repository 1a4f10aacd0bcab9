"""Turns a mail's bytes into a Letter, in a child process.

It imports nothing of the gateway, and its own modules by relative names, so that a child starts quickly.
"""
