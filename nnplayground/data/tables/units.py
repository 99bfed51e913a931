"""Units and currencies beside numbers: how they are written, and how one converts to another."""

import re

SECONDS = "s"  # the unit of durations such as 1:14:36
PERCENT = "%"

_SYMBOLS = "$¢£¥₹€₽₩₺₪₫₴₦₱฿"
# Only these count in front of a number. Other words there make a name, such as “plot 7”.
_CURRENCY_WORDS = (
    "aed|ars|aud|bdt|bgn|brl|cad|chf|clp|cny|cop|czk|dkk|egp|eur|gbp|hkd|huf|idr|ils|inr|jpy|kes|krw|kzt|mxn|"
    "myr|ngn|nok|nzd|php|pkr|pln|rmb|ron|rub|sar|sek|sgd|thb|try|twd|uah|usd|vnd|zar|rs|rp|rm|kr|fr|sfr|руб"
)
CURRENCY = rf"(?i:[a-z]{{0,3}}[{_SYMBOLS}]|(?:{_CURRENCY_WORDS})\.?)"
_WORD = rf"(?:[^\W\d_]|[%‰°{_SYMBOLS}]){{1,14}}[23]?\.?"
UNIT = rf"/?{_WORD}(?:(?: ?/ ?(?:100 ?)?|[ ·-]|(?<=\.)){_WORD}){{0,2}}"

_SYNONYMS = {"eur": "€", "euro": "€", "usd": "$", "us$": "$", "gbp": "£", "руб": "₽", "rub": "₽", "inr": "₹"}
_SYNONYMS |= {"rs": "₹", "percent": "%", "lbs": "lb", "kgs": "kg", "yr": "year", "yrs": "year"}
_SYNONYMS |= {"gram": "g", "kilogram": "kg", "pound": "lb", "liter": "l", "litre": "l"}
_SYNONYMS |= {
    name + ending: short
    for name, short in (("", "m"), ("milli", "mm"), ("centi", "cm"), ("kilo", "km"))
    for ending in ("meter", "metre")
}
TIME = {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
TIME |= {"h": 3600, "hr": 3600, "hrs": 3600, "hour": 3600, "std": 3600, "d": 86_400, "day": 86_400}
TIME |= {"с": 1, "сек": 1, "мин": 60, "ч": 3600}
_FAMILIES: tuple[dict[str, float], ...] = (
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "мг": 1e-3, "г": 1, "кг": 1e3, "т": 1e6},
    {"mm": 1, "cm": 10, "m": 1e3, "km": 1e6, "мм": 1, "см": 10, "м": 1e3, "км": 1e6},
    {"ml": 1, "cl": 10, "dl": 100, "l": 1e3, "мл": 1, "л": 1e3},
    {"kb": 1, "mb": 1e3, "gb": 1e6, "tb": 1e9},
    TIME,
    *({sign: 1, f"{sign}k": 1e3, f"{sign}m": 1e6, f"{sign}bn": 1e9} for sign in "$€£"),
)


def unit_key(text: str) -> str:
    """The form in which units are compared: case, full stops and a plural s do not count."""
    key = re.sub(r"(?<=\w{3})s\b", "", " ".join(text.lower().replace(".", " ").split()))
    return _SYNONYMS.get(key, key)


def unit_in_name(name: str) -> str:
    """The unit in a column's name such as “mass (kg)”, “mass [kg]” or “mass_kg”, if others convert to it."""
    found = re.search(r"(?:[(\[_/]|, | in ) ?([^\W\d_]+)[)\]]?$", name)
    unit = unit_key(found[1]) if found else ""
    return unit if any(unit in family for family in _FAMILIES) else ""


def conversion(unit: str, wanted: str) -> float | None:
    """The factor from one unit to another, if it is known. A bare number is in the wanted unit."""
    if unit.replace(" ", "") in ("", wanted.replace(" ", "")):
        return 1.0
    return next((f[unit] / f[wanted] for f in _FAMILIES if unit in f and wanted in f), None)
