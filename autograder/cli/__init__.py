"""The `clusterlab` command. Each command imports what it needs, so `--help` is instant."""

import sys

import typer

from autograder.cli import authoring
from autograder.cli.console import fail
from autograder.errors import UserError

app = typer.Typer(
    help="Auto-graded nbgrader assignments on PCA, k-means and clustering.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (authoring.init, authoring.verify):
    app.command()(command)


def main() -> None:
    try:
        app()
    except UserError as error:
        fail(str(error))
        sys.exit(1)
