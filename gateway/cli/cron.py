"""laneway cron"""

import typer

app = typer.Typer(
    no_args_is_help=True, help="Schedules: reminders, tasks and workflows that run at set times."
)
