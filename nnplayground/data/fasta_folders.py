"""Folders with one FASTA file for each class."""

from contextlib import suppress
from pathlib import Path

ENDINGS = {".fasta", ".fa", ".faa", ".fna", ".fas", ".fsa", ".ffn"}


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz") else path


def fasta_files(folder: Path) -> list[Path]:
    """The FASTA files that lie directly in the folder. None, if it is no folder."""
    with suppress(OSError):
        files = (each for each in folder.iterdir() if not each.name.startswith(".") and each.is_file())
        return sorted(each for each in files if unpacked_name(each).suffix.lower() in ENDINGS)
    return []


def is_picture_folder(path: Path) -> bool:
    """Whether it is a folder to look for pictures in. One of FASTA files is read as a single file."""
    return path.is_dir() and not fasta_files(path)
