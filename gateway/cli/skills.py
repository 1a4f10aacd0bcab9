"""laneway skills"""

import typer

app = typer.Typer(no_args_is_help=True, help="Install, list and remove instruction skills.")
