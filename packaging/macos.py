"""The macOS release: an ad-hoc signed app in a disk image."""

import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from layout import BUILD, DIST, download

from app.shell.licences import distributions

APP = DIST / "Slopewise.app"
IDENTIFIER = "org.slopewise.Slopewise"
_FILE_TYPE = "org.slopewise.file"
OLDEST_SYSTEM = "14.4"  # Qt's own limit.
INFO = {
    "LSMinimumSystemVersion": OLDEST_SYSTEM,
    "CFBundleName": "Slopewise",
    "CFBundleLocalizations": ["en", "zh-Hans", "zh-Hant"],
    "LSApplicationCategoryType": "public.app-category.education",
    "NSHighResolutionCapable": True,
    "NSPrincipalClass": "NSApplication",
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Slopewise scene or lesson",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [_FILE_TYPE],
        }
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _FILE_TYPE,
            "UTTypeDescription": "Slopewise scene or lesson",
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {"public.filename-extension": ["slopewise"]},
        }
    ],
}


def too_new(wheels: Mapping[str, str]) -> list[str]:
    """The packages, given with their WHEEL files, that were built only for a later macOS."""
    oldest = tuple(map(int, OLDEST_SYSTEM.split(".")))
    tags = {name: re.findall(r"macosx_(\d+)_(\d+)", text) for name, text in wheels.items()}
    return [
        name for name, found in tags.items() if found and all((int(a), int(b)) > oldest for a, b in found)
    ]


def finish_folder() -> None:
    # An installer picks the newest wheel that the building machine can run.
    if late := too_new({name: each.read_text("WHEEL") or "" for name, each in distributions().items()}):
        sys.exit(f"{', '.join(late)} would not run on macOS {OLDEST_SYSTEM}. Build as docs/install.md says.")
    # PyInstaller signs too, but only warns if that fails.
    subprocess.run(["codesign", "--force", "--deep", "--sign", "-", APP], check=True)
    subprocess.run(["codesign", "--verify", "--deep", "--strict", APP], check=True)


def downloads() -> Iterator[Path]:
    disk = BUILD / "dmg"
    shutil.rmtree(disk, ignore_errors=True)
    subprocess.run(["ditto", APP, disk / APP.name], check=True)
    (disk / "Applications").symlink_to("/Applications")
    image = download(f"macos-{platform.machine()}.dmg")
    options = ["-volname", "Slopewise", "-fs", "HFS+", "-format", "ULMO"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", disk, image], check=True)
    yield image
