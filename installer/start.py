"""Where both programs of a bundle start: nnplayground, and nnplayground-window, which has no console."""

import os
import sys
from pathlib import Path

# PyInstaller points it at our libraries, which would break the programs that we start, such as a browser.
os.environ.pop("LD_LIBRARY_PATH", None)
if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
    os.environ["LD_LIBRARY_PATH"] = original
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that a copy of ourselves sets it again

if sys.argv[1:] == ["--self-test"]:
    from self_test import main
elif Path(sys.executable).stem.lower().endswith("-window"):
    from nnplayground.ui.launch import main
else:
    from nnplayground.__main__ import run as main

sys.exit(main())
