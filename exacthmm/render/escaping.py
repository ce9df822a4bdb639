"""Keeps users' text as text in each output format."""

import html
import re
import unicodedata

_NUMBER = re.compile(r"-(inf|[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?(/[0-9]+)?)")
# An underscore inside a word marks nothing up, and names such as best_path are common.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_UNSHOWABLE = ("Cc", "Cs", "Zl", "Zp")
_REORDERING_OR_NOT_XML = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff"

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu "
    "νnu ξxi οmathit{o} πpi ρrho ςvarsigma σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
_SIGNS = "×times ≈approx →rightarrow ←leftarrow ≤leq ≥geq ≠neq ∞infty ∅emptyset ⊥bot"
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # After the \\ that ends a table's row, a bare [ or * would be read as its argument.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    **{entry[0]: rf"\ensuremath{{\{entry[1:]}}}" for entry in f"{_GREEK} {_SIGNS}".split()},
    **{digit: rf"\ensuremath{{_{value}}}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)),
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "−": r"\ensuremath{-}",
}
_LATEX_TABLE = str.maketrans(_LATEX)
_LIGATURE = re.compile(r"([-',])(?=\1)")
_MINUS = re.compile(r"(?:(?<=[ (])|^)-(?=[0-9 ]|inf\b)")
# What LaTeX's own T1 and TS1 encodings cover.
_PDFLATEX = re.compile(r"[ -~\xa0-\u017e\u0218-\u021b–—‘’“”„…€•]")
_NOT_IN_T1 = "ĦħĸĿŀŉŦŧ"


def visible(text: str) -> str:
    """One line, with control characters spelled out so that they act on no terminal or parser."""
    if text.isprintable():
        return text
    return "".join(
        ascii(sign)[1:-1]
        if unicodedata.category(sign) in _UNSHOWABLE or sign in _REORDERING_OR_NOT_XML
        else sign
        for sign in text
    )


def for_html(text: str) -> str:
    """For the content or an attribute of an HTML or SVG element."""
    return html.escape(visible(text))


def for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", visible(text))


def for_csv(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from taking the cell for a formula."""
    text = visible(text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def for_latex(text: str) -> str:
    """For text mode. Letters beyond Latin and Greek stay as they are: see `beyond_pdflatex`."""
    text = _MINUS.sub("−", unicodedata.normalize("NFC", visible(text)))
    return _LIGATURE.sub(r"\1{}", text.translate(_LATEX_TABLE))


def beyond_pdflatex(source: str) -> list[str]:
    """The characters of LaTeX source for which pdflatex has no glyph."""
    signs = dict.fromkeys(source.replace("\n", ""))
    return [sign for sign in signs if sign in _NOT_IN_T1 or not _PDFLATEX.match(sign)]
