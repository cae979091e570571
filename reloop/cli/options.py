"""The arguments that several commands take."""

from typing import Annotated

import typer

KeyValues = Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")]
AsJson = Annotated[bool, typer.Option("--json", help="Write only JSON to standard output.")]
Folders = Annotated[list[str], typer.Argument(metavar="DIR...", help="Results folders, or their URIs.")]
