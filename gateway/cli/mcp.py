"""laneway mcp"""

import typer

from gateway.cli import mcp_clients, mcp_servers

app = typer.Typer(no_args_is_help=True, help="Connect an MCP client to Laneway, or Laneway to MCP servers.")
app.add_typer(mcp_clients.app)
app.add_typer(mcp_servers.app)
