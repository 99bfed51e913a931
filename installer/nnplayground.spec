# PyInstaller's recipe. build.py prepares what it reads in build/bundle.
import re
import sys
from importlib.metadata import packages_distributions, version
from pathlib import Path

from PyInstaller.depend.bindepend import resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_delvewheel_libs_directory, copy_metadata

HERE = Path(SPECPATH)
sys.path.insert(0, str(HERE.parent))

from installer import macos
from installer.build import ICON, SOURCE, WORK
from installer.native_notices import bundle_notices
from nnplayground.system.notices import required_packages

# Qt's translations for our languages only; software OpenGL, which we never use; the C runtime that Windows 10 has;
# a second copy of our metadata; pyqtgraph's logo.
UNWANTED = re.compile(r"/translations/(?!qtbase_(de|ru)\.qm)|opengl32sw|^(api-ms-win-|ucrtbase)|\.egg-info/|/peegee/")
# Qt links to these but never calls them here. PyInstaller takes them for drivers, and a desktop may lack them.
OPENGL_STUBS = "libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0"
WITH_DATA = "latex2mathml", "ziafont", "ziamath"

required = {package.name for package in required_packages()}
is_ours = {module: bool(required & set(names)) for module, names in packages_distributions().items()}
files = [path.relative_to(SOURCE) for path in SOURCE.rglob("*") if path.is_file()]

analysis = Analysis(
    [HERE / "start.py"],
    pathex=[SOURCE, HERE],
    hookspath=[HERE / "hooks"],
    binaries=collect_delvewheel_libs_directory("onnx")[1],  # on Windows, it has a C++ runtime of its own
    hiddenimports=[
        # Panels are imported by name.
        *(".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in files if path.suffix == ".py"),
    ],
    excludes=[
        *(module for module, ours in is_ours.items() if not ours),  # whatever else is installed, such as SciPy
        *("tkinter", "readline", "curses", "sqlite3", "PySide6.QtNetwork", "onnx.backend"),
        *("PIL._avif", "PIL.AvifImagePlugin", "numpy.f2py", "pydantic.v1"),
    ],
    noarchive=True,  # or each of the two programs would hold a copy of every module
    datas=[
        *((SOURCE / path, str(path.parent)) for path in files if path.suffix != ".py"),
        *(entry for module in WITH_DATA for entry in collect_data_files(module)),
        *copy_metadata("latex2mathml"),  # it reads its own version
    ],
)
if sys.platform == "linux":
    analysis.binaries += [(name, resolve_library_path(name), "BINARY") for name in OPENGL_STUBS]

binaries, datas = (
    [entry for entry in entries if not UNWANTED.search(Path(entry[0]).as_posix())]
    for entries in (analysis.binaries, analysis.datas)
)
notices = WORK / "NOTICES.txt"
notices.write_text(bundle_notices(Path(path) for _, path, kind in binaries if kind != "SYMLINK"), "utf-8")
datas.append(("nnplayground/resources/NOTICES.txt", str(notices), "DATA"))

modules = PYZ(analysis.pure)
programs = [
    EXE(
        modules,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else str(ICON),
        contents_directory="nnplayground-files",
        disable_windowed_traceback=True,
    )
    for name, console in (("nnplayground", True), ("nnplayground-window", False))
]
folder = COLLECT(*programs, binaries, datas, name="nnplayground")

if sys.platform == "darwin":
    macos.check_wheels(required_packages())
    BUNDLE(
        folder,
        name="nnplayground.app",
        icon=str(ICON),
        bundle_identifier="org.nnplayground",
        version=version("nnplayground"),
        info_plist=macos.info_plist(),
    )
