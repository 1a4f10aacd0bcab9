"""laneway pulse"""

import typer

app = typer.Typer(no_args_is_help=True, help="The checklist that the agent goes through by itself.")
