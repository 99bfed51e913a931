"""Replaces PyInstaller's hook, which takes every plugin of Qt's, and with them QML, GTK and the network."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

PLUGINS = re.compile(
    r"(lib)?(q(windows|cocoa|xcb|wayland.*|offscreen|svg|svgicon|jpeg|tiff|ico|xdgdesktopportal)"
    r"|(compose|ibus)platforminputcontextplugin|xdg-shell|bradient|adwaita)"
)

hiddenimports, found, datas = add_qt6_dependencies(__file__)
binaries = [
    (path, folder)
    for path, folder in found
    if "plugins" not in Path(folder).parts or PLUGINS.fullmatch(Path(path).stem)
]
