"""Arguments that several commands share."""

from typing import Annotated

import typer

Id = Annotated[str, typer.Argument(metavar="ID", help="An assignment, such as pca.")]
OneOrAll = Annotated[
    str | None, typer.Argument(metavar="[ID]", help="An assignment. Without it: all of them.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Notebooks to run at once. The cores decide without it.")
]
AllowUnmarked = Annotated[
    bool,
    typer.Option(
        "--allow-unmarked", help="Go on while work is ungraded or unmarked, and show it as such."
    ),
]
Unconfined = Annotated[
    bool,
    typer.Option(
        "--unconfined", help="Run notebooks with all your rights. Only if you trust them."
    ),
]
Yes = Annotated[
    bool,
    typer.Option("--yes", help="Accept moving a total that was given out, or a group's marks."),
]
