"""The macOS release: an ad-hoc signed app in a disk image."""

import platform
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from layout import BUILD, DIST, download

APP = DIST / "Slopewise.app"
IDENTIFIER = "org.slopewise.Slopewise"
_FILE_TYPE = "org.slopewise.file"
INFO = {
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


def finish_folder() -> None:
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
