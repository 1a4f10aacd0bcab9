"""laneway goal"""

import typer

app = typer.Typer(no_args_is_help=True, help="Goals: the agent plans, acts and checks until it is done.")
