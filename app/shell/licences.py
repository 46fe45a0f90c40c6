"""The licences of Slopewise and of all that comes with it."""

import re
from contextlib import suppress
from importlib import metadata

import resources

FOLDER = resources.ROOT / "licences"  # A release adds Python's, and those of its native libraries.
_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING|NOTICE)")


def distributions() -> dict[str, metadata.Distribution]:
    """Slopewise and every installed package that it needs, directly or not."""
    found: dict[str, metadata.Distribution] = {}
    wanted = ["slopewise"]
    for name in wanted:
        with suppress(metadata.PackageNotFoundError):  # It is needed on another system only.
            package = metadata.distribution(name)
            if package.name not in found:
                found[package.name] = package
                needs = [need for need in package.requires or () if "extra" not in need.partition(";")[2]]
                wanted += [re.split(r"[^\w.-]", need)[0] for need in needs]
    return found


def licences() -> dict[str, str]:
    """Texts by title, Slopewise's own first."""
    texts = {path.stem: path.read_text("utf-8", "replace") for path in FOLDER.glob("*.txt")}
    for name, package in distributions().items():
        # Qt's packages hold no free licence of their own: it is in the folder.
        files = [file for file in package.files or () if _LICENCE_FILE.search(str(file))]
        if parts := [file.read_text("utf-8") for file in files if "Commercial" not in file.name]:
            texts["Slopewise" if name == "slopewise" else f"{name} {package.version}"] = "\n\n".join(parts)
    return dict(sorted(texts.items(), key=lambda item: (item[0] != "Slopewise", item[0].lower())))
