from nnplayground.notices import notices, required_packages


def test_the_notices_hold_packages_fonts_icons_and_data_with_what_was_altered():
    text = notices()
    for words in (
        "Copyright (c) 2005-20",  # NumPy's own licence file
        "You may replace them",
        "STIX Fonts",
        "Pictogrammers",
        "Licence: CC BY-SA 3.0 (https://creativecommons.org/licenses/by-sa/3.0/)",
        "What was changed: Cropped to the ink",
    ):
        assert words in text


def test_requirements_are_followed_and_extras_are_not():
    names = [each.name.lower().replace("_", "-") for each in required_packages()]
    assert names[0] == "nnplayground" and len(set(names)) == len(names)
    assert {"numpy", "onnx", "protobuf", "shiboken6", "ziafont"} <= set(names) and "pytest" not in names
