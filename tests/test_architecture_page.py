import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_file_that_the_architecture_page_names_exists():
    named = set(re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / "architecture.md").read_text("utf-8")))
    files = [
        path.as_posix() for folder in ("nnplayground", "tests") for path in (ROOT / folder).rglob("*.py")
    ]
    assert len(named) > 20
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
