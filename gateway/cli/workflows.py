"""laneway workflows"""

import typer

app = typer.Typer(no_args_is_help=True, help="Add, run and inspect workflows.")
