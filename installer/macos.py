"""What the macOS app declares about itself: its system, its languages and its file types."""

import platform
import re
import sys
from collections.abc import Iterable
from importlib.metadata import Distribution

from nnplayground.base.i18n import shipped_folder

OLDEST_MACOS = 14
FILE_TYPES = {
    "org.nnplayground.project": ("nnp", "nnplayground project"),
    "org.nnplayground.lesson": ("nnlesson", "nnplayground lesson"),
    "org.nnplayground.work": ("nnwork", "nnplayground handed-in work"),
}
OTHER_TYPES = ["public.delimited-values-text", "public.spreadsheet", "public.plain-text", "public.image"]


def info_plist() -> dict[str, object]:
    return {
        "CFBundleExecutable": "nnplayground-window",
        "LSBackgroundOnly": False,
        "NSHighResolutionCapable": True,
        "LSMinimumSystemVersion": f"{OLDEST_MACOS}.0",
        "LSArchitecturePriority": [platform.machine()],
        # Without these, the system's own dialogs and menu items stay English.
        "CFBundleDevelopmentRegion": "en",
        "CFBundleLocalizations": ["en", *sorted(path.stem for path in shipped_folder().glob("*.po"))],
        "CFBundleDocumentTypes": [
            {"CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner", "LSItemContentTypes": list(FILE_TYPES)},
            {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate", "LSItemContentTypes": OTHER_TYPES},
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": name,
                "UTTypeDescription": title,
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [ending]},
            }
            for name, (ending, title) in FILE_TYPES.items()
        ],
    }


def check_wheels(packages: Iterable[Distribution]) -> None:
    """Stops the build if a wheel needs a newer macOS than the app states. pip takes the newest that fits."""
    for package in packages:
        versions = re.findall(r"macosx_(\d+)_", package.read_text("WHEEL") or "")
        if (needed := min(map(int, versions), default=0)) > OLDEST_MACOS:
            sys.exit(f"{package.name} needs macOS {needed}, but the app is for {OLDEST_MACOS} and later.")
