"""A formula as evidence: its symbols, and its shape with the variables abstracted (Barthel et al. 2013, 3.2)."""

import re

from kg.text import tex
from kg.text.folding import HYPHENS

VARIABLE = "□"
SHAPE_LENGTHS = range(4, 15)

_IGNORED = re.compile(rf"\\(?:{tex.LAYOUT})(?![A-Za-z])|\\[,;:! ]")
_ATOM = re.compile(rf"\\({tex.FONTS})(?![A-Za-z])\s*\{{?\s*([A-Za-z]+)|(\\[A-Za-z]+|[A-Z]{{2,}}|\d+|\\?[^\s{{}}\\])")
_FONT_NAMES = {"mathbb": "mathbb", "Bbb": "mathbb", "mathfrak": "mathfrak", "frak": "mathfrak"}
_SAME = {r"\le": r"\leq", r"\ge": r"\geq", r"\rightarrow": r"\to", r"\ast": "*", r"\varepsilon": r"\epsilon"}
_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu nu xi rho sigma tau phi varphi psi omega"
_GREEK_VARIABLES = frozenset("\\" + name for name in _GREEK.split())


def formula_terms(formula: str) -> tuple[str, ...]:
    r"""The terms of one formula, each as TeX: `$u_t=\Delta u$` gives `\Delta`, `u _ t` and `□ _ □ = \Delta □`."""
    body = _IGNORED.sub(" ", tex.without_delimiters(formula.rstrip(HYPHENS)))
    atoms = [_atom(*parts) for parts in _ATOM.findall(body)]
    terms = [atom for atom in atoms if len(atom) > 2 or (len(atom) == 2 and atom.isalpha())]
    terms += [" ".join(atoms[at - 1 : at + 2]) for at in range(1, len(atoms) - 1) if atoms[at] in "^_"]
    if len(atoms) in SHAPE_LENGTHS:
        terms.append(" ".join(VARIABLE if _is_variable(atom) else atom for atom in atoms))
    return tuple(dict.fromkeys(terms))


def _atom(font: str, letters: str, other: str) -> str:
    if font in _FONT_NAMES:
        return f"\\{_FONT_NAMES[font]}{{{letters}}}"
    return letters or _SAME.get(other, other)


def _is_variable(atom: str) -> bool:
    return (len(atom) == 1 and atom.isalpha()) or atom in _GREEK_VARIABLES
