"""Any text as LaTeX, and the document around it, for pdfLaTeX and LuaLaTeX alike.

The source keeps every letter. The preamble says how to print those that the usual fonts lack, with nothing
but the fonts of a basic installation.
"""

import re
import string
import unicodedata

PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\fi
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\newsavebox{\formulabox}
% Shrinks a matrix that is wider than the page.
\newcommand{\fitted}[1]{\sbox{\formulabox}{$\displaystyle #1$}%
  \ifdim\wd\formulabox>\linewidth\resizebox{\linewidth}{!}{\usebox{\formulabox}}\else\usebox{\formulabox}\fi}"""

LETTER_COMMANDS = r"""% The Cyrillic fonts of the AMS come with amssymb.
\DeclareFontFamily{U}{wncy}{}
\DeclareFontShape{U}{wncy}{m}{n}{<->wncyr10}{}
\DeclareFontShape{U}{wncy}{bx}{n}{<->wncyb10}{}
\DeclareFontShape{U}{wncy}{b}{n}{<->wncyb10}{}
\newcommand{\cyrillic}[1]{{\fontencoding{U}\fontfamily{wncy}\selectfont\symbol{#1}\kern0pt}}
% So that the PDF can be searched for the letter, given in UTF-16.
\newcommand{\searchable}[2]{\special{pdf:page:/Span<</ActualText<FEFF#1>>>BDC}#2\special{pdf:page:EMC}}
% \declareletter{code point}{UTF-16}{how to print it}. LuaLaTeX prefers the font's own letter.
\ifPDFTeX
  \newcommand{\declareletter}[3]{\DeclareUnicodeCharacter{#1}{\text{\searchable{#2}{#3}}}}
\else
  \newcommand{\declareletter}[3]{\catcode"#1=\active
    \begingroup\lccode`\~="#1 \lowercase{\endgroup\protected\def~}%
    {\text{\iffontchar\font"#1 \char"#1 \else\searchable{#2}{#3}\fi}}}
\fi"""

ESCAPES = {
    **{sign: f"{{{sign}}}" for sign in string.punctuation if sign not in "().:;=+/"},
    **{sign: rf"{sign}\kern0pt{{}}" for sign in "-<>,"},  # or -- and << would become one sign
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
}

LAST_LATIN = 0x17F
# Letters that the usual fonts lack, put together from others.
IMITATED = {
    "Ħ": r"\ooalign{H\cr\hfil\rule[1.15ex]{0.65em}{0.04em}\hfil\cr}",
    "ħ": r"$\hbar$",
    "ĸ": r"{\scriptsize K}",
    "Ŀ": r"L\llap{\textperiodcentered\,}",
    "ŀ": r"l\textperiodcentered",
    "ŉ": r"\textquoteright n",
    "Ŧ": r"\ooalign{T\cr\hfil-\hfil\cr}",
    "ŧ": r"\ooalign{t\cr\hfil-\hfil\cr}",
    "ſ": "s",
    "Ґ": r"\cyrillic{71}\llap{\rule[1.55ex]{0.05em}{0.4ex}\kern0.05em}",
    "ґ": r"\cyrillic{103}\llap{\rule[1ex]{0.05em}{0.35ex}\kern0.04em}",
}


def _pairs(text: str) -> dict[str, str]:
    """A table from letters to their LaTeX, made from words such as αalpha."""
    return {word[0]: word[1:] for word in text.split()}


MATHS = _pairs(
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho "
    "ςvarsigma σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ϑvartheta ϕphi ϵepsilon ϱvarrho ϖvarpi "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ∆Delta ∑Sigma ∏Pi "
    "∇nabla ∂partial √surd ∞infty ∫smallint ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ∝propto ∈in ∅emptyset ∓mp "
    "⋅cdot ∘circ ⊙odot ⊕oplus ∧wedge ∨vee ∩cap ∪cup ‖Vert ℓell →to ←leftarrow ↑uparrow ↓downarrow "
    "↔leftrightarrow ⇒Rightarrow ✓checkmark ✕times ★bigstar ⏎hookleftarrow ⇥rightarrowtail ◌circ"
)
SIGNS = _pairs(
    "€texteuro …dots •textbullet ‰textperthousand №textnumero ™texttrademark †dag ‘textquoteleft "
    "’textquoteright ‚quotesinglbase “textquotedblleft ”textquotedblright „quotedblbase ‹guilsinglleft "
    "›guilsinglright ⁄textfractionsolidus ẞSS ␣textvisiblespace"
)
LOOK_ALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο‐‑", "ABEZHIKMNOPTXo--", strict=True))
# Each letter's place in the AMS's Cyrillic fonts.
CYRILLIC = {
    **{letter: place for place, letter in enumerate("ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя")},
    **{letter: place for place, letter in enumerate("АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ", 65)},
    **{letter: place for place, letter in enumerate("абцдефгхијклмнопчрстувщшыз", 97)},
    "Ь": 94,
    "Ъ": 95,
    "ь": 126,
    "ъ": 127,
}
ACCENTS_ABOVE = {
    "\u0300": "grave",
    "\u0301": "acute",
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0306": "breve",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030a": "mathring",
    "\u030c": "check",
}
ACCENTS_BELOW = {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0328": "k", "\u0331": "b"}
DOTLESS = {"i": r"\i", "j": r"\j", "і": r"\cyrillic{61}"}
_WITH_ACCENTS = re.compile(f"(.)([{''.join(ACCENTS_ABOVE)}{''.join(ACCENTS_BELOW)}]*)", re.DOTALL)


def document(body: str) -> str:
    letters = sorted({each for each in body if not _is_usual(each)})
    declarations = [LETTER_COMMANDS, *map(_declaration, letters)] if letters else []
    return "\n".join((PREAMBLE, *declarations, r"\begin{document}", body, "\\end{document}\n"))


def plain_text(text: str) -> str:
    """LaTeX that prints exactly this text."""

    def escaped(found: re.Match[str]) -> str:
        letter, accents = found.groups()
        return _accented(letter, ESCAPES.get(letter, letter if letter.isprintable() else " "), accents)

    return _WITH_ACCENTS.sub(escaped, unicodedata.normalize("NFC", text))


def _is_usual(letter: str) -> bool:
    return ord(letter) <= LAST_LATIN and letter not in IMITATED


def _declaration(letter: str) -> str:
    code = f"{ord(letter):04X}"
    printed = _commands(letter) or rf"{{\footnotesize[U+{code}]}}\allowbreak"
    return rf"\declareletter{{{code}}}{{{letter.encode('utf-16-be').hex().upper()}}}{{{printed}}}"


def _commands(letter: str) -> str | None:
    """LaTeX that prints the letter, if the basic fonts can."""
    if _is_usual(letter) or letter in ESCAPES:
        return ESCAPES.get(letter, letter)
    if letter in MATHS:
        return f"$\\{MATHS[letter]}$"
    if letter in SIGNS:
        return f"\\{SIGNS[letter]}{{}}"
    if letter in CYRILLIC:
        return rf"\cyrillic{{{CYRILLIC[letter]}}}"
    if found := IMITATED.get(letter) or LOOK_ALIKES.get(letter):
        return found
    return "$'$" if letter == "′" else _composed(letter)


def _composed(letter: str) -> str | None:
    """LaTeX for a letter from its Unicode parts: ά from α and an accent, ₂ from 2, ℃ from ° and C."""
    if (parts := unicodedata.normalize("NFKD", letter)) == letter:
        return None
    printed = ""
    for base, accents in _WITH_ACCENTS.findall(parts):
        if (commands := _commands(base)) is None:
            return None
        printed += _accented(base, commands, accents)
    tag = unicodedata.decomposition(letter).split(" ")[0].strip("<>")
    return rf"\text{tag}script{{{printed}}}" if tag in ("sub", "super") else printed


def _accented(letter: str, printed: str, accents: str) -> str:
    if any(accent in ACCENTS_ABOVE for accent in accents):
        printed = DOTLESS.get(letter, printed)
    for accent in accents:
        if accent in ACCENTS_ABOVE:  # only mathematics can put an accent on anything
            printed = rf"$\{ACCENTS_ABOVE[accent]}{{\mbox{{{printed}}}}}$"
        else:
            printed = rf"\{ACCENTS_BELOW[accent]}{{{printed}}}"
    return printed
