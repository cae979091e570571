"""Tells the model of the files that come with a problem."""

import base64
from collections.abc import Mapping

from reloop.method.stage import fill

_FILES = """\
The problem comes with these files, which are in the program's working folder. Read their numbers from \
them, by these paths:

$files"""

_FILES_SHOWN, _LINES_SHOWN, _BYTES_SHOWN = 20, 5, 600


def about_files(files: Mapping[str, str]) -> str:
    parts = []
    for place, (name, content) in enumerate(files.items()):
        start = base64.b64decode(content[: _BYTES_SHOWN // 3 * 4])
        if place >= _FILES_SHOWN or b"\0" in start:
            parts.append(f"`{name}`")
        else:
            lines = "\n".join(start.decode("utf-8-sig", errors="ignore").splitlines()[:_LINES_SHOWN])
            parts.append(f"`{name}`, which starts:\n```\n{lines}\n```")
    return fill(_FILES, files="\n".join(parts))
