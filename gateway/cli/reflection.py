"""laneway reflection"""

import typer

app = typer.Typer(no_args_is_help=True, help="What the agent has made of finished conversations.")
