"""The `laneway mcp` commands for the servers that Laneway calls."""

import typer

app = typer.Typer()
