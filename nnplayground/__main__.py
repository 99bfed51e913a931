"""Starts the command line as a process of its own."""

import gc
import sys


def run() -> int:
    # What is imported lives to the end. Searching it for garbage, now and at exit, would cost 0.15 s.
    gc.disable()
    from nnplayground.cli import main

    gc.freeze()
    gc.enable()
    return main()


if __name__ == "__main__":
    sys.exit(run())
