"""The `laneway mcp` commands for clients that call Laneway."""

import typer

app = typer.Typer()
