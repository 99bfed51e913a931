"""What a column's name suggests about its role."""

from nnplayground.data.tables.cells import name_key, name_words

_CLASS_NAMES = ("label", "labels", "class", "klasse", "classe", "digit")
# The earlier, the surer.
TARGET_NAMES = ("target", "survived", *_CLASS_NAMES, "outcome", "diagnosis", "species", "quality", "y")

_ID_WORDS = {"id", "uuid", "guid", "kennung", "identifier"}
_ID_NAMES = {"index", "idx", "row", "rowname", "rownames", "unnamed0", "no", "nr", "#"}
_NUMBERED = (
    "sample",
    "serial",
    "row",
    "case",
    "record",
    "customer",
    "order",
    "phone",
    "account",
    "passenger",
)
_ID_NAMES |= {thing + number for thing in _NUMBERED for number in ("number", "no", "nr", "id")}
_ID_NAMES |= {"userid", "patientid", "studentid"}
_TEXT_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "description", "bemerkung"}
_DATE_WORDS = {"date", "datum", "fecha", "timestamp", "datetime"}


def is_class_name(name: str) -> bool:
    return name_key(name) in _CLASS_NAMES


def is_id_name(name: str) -> bool:
    words = name_words(name)
    return name_key(name) in _ID_NAMES or bool(_ID_WORDS.intersection(words[:1] + words[-1:]))


def is_text_name(name: str) -> bool:
    return bool(_TEXT_WORDS.intersection(name_words(name)))


def is_date_name(name: str) -> bool:
    return bool(_DATE_WORDS.intersection(name_words(name)))
