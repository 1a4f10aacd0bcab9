"""laneway secrets"""

import typer

app = typer.Typer(no_args_is_help=True, help="Keep secrets encrypted in the store.")
