"""What a scene or lesson would read outside its own folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from compute.core.scene import Settings
from compute.data.pictures.collection import MAX_EXAMPLES
from compute.lessons import carried
from compute.lessons.named_files import named_paths


def _leaving(start: Path, folder: Path) -> Iterator[Path]:
    """A folder of pictures is read with all that it holds, so the links in it count too."""
    waiting, seen, entries = [str(start)], set(), 0
    while waiting:
        if (real := Path(os.path.realpath(waiting.pop()))) in seen:
            continue
        seen.add(real)
        if not real.is_relative_to(folder):
            yield real
            continue
        with suppress(OSError), os.scandir(real) as scan:
            for entry in scan:
                if (entries := entries + 1) > MAX_EXAMPLES:
                    yield start  # Too large to search, so it may lead anywhere.
                    return
                if not entry.name.startswith(".") and (entry.is_symlink() or entry.is_dir()):
                    waiting.append(entry.path)


def outside_paths(settings: Settings, file: Path) -> list[Path]:
    """The files and folders, with every link followed. No file is opened."""
    folder = Path(os.path.realpath(file.absolute().parent))
    leaving = (_leaving(named, carried.own_folder(named) or folder) for named in named_paths(settings))
    return sorted({path for paths in leaving for path in paths})
