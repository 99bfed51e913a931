import json
from importlib.metadata import Distribution

from nnplayground.system.notices import crates_notice, notices, required_packages


def test_the_notices_hold_packages_fonts_icons_and_data_with_what_was_altered():
    text = notices()
    for words in (
        "the nnplayground authors\n\nPermission",
        "Copyright (c) 2005-20",  # NumPy's own licence file
        "You may replace them",
        "STIX Fonts",
        "ICU License",
        "Pictogrammers",
        "Licence: CC BY-SA 3.0 (https://creativecommons.org/licenses/by-sa/3.0/)",
        "What was changed: Cropped to the ink",
    ):
        assert words in text


def test_requirements_are_followed_and_extras_are_not():
    names = [each.name.lower().replace("_", "-") for each in required_packages()]
    assert names[0] == "nnplayground" and len(set(names)) == len(names)
    assert {"numpy", "onnx", "protobuf", "shiboken6", "ziafont"} <= set(names) and "pytest" not in names


def test_rust_crates_are_listed_from_a_wheels_bill_of_materials(tmp_path):
    def crate(name, **more):
        return {"name": name, "version": "1.0", "purl": f"pkg:cargo/{name}@1.0"} | more

    source = [{"type": "vcs", "url": "https://example.org/fast"}]
    components = [
        crate("fast", author="Ann", licenses=[{"expression": "MIT OR Zlib"}], externalReferences=source),
        crate("anonymous", licenses=[{"license": {"id": "MIT"}}]),
        crate("only-for-building", scope="excluded"),
        crate("zlib", purl="pkg:generic/zlib"),
    ]
    (tmp_path / "sboms").mkdir()
    (tmp_path / "sboms" / "a.json").write_text(json.dumps({"components": components}))
    (tmp_path / "METADATA").write_text("Name: quick")
    (tmp_path / "RECORD").write_text(f"{tmp_path.name}/sboms/a.json,,")
    assert crates_notice(Distribution.at(tmp_path)).strip().split("\n\n")[1:] == [
        "anonymous 1.0: MIT\nCopyright the authors of anonymous",
        "fast 1.0: MIT OR Zlib\nCopyright Ann\nhttps://example.org/fast",
    ]
