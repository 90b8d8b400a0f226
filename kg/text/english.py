"""What folding knows of English: function words, bound prefixes and plurals."""

import re

STOP_WORDS = frozenset(
    """
    a about above after again against all also although among an and another any are as at be because been before
    being below between both but by can cannot could did do does during each eg either etc for from further give given
    gives had has have having he hence her here his how however ie if in into is it its itself let may moreover much
    must namely neither no nor not of on once only onto or other others our out over paper same shall she should show
    showed shown shows since so some such than that the their them then there thereby therefore these they this those
    though through thus to too under until up upon us use used uses using very via was we were what when where whereas
    whether which while who whose why will with within without would yet you
    """.split()  # noqa: SIM905
)

BOUND_PREFIXES = (
    "non|semi|quasi|pseudo|multi|sub|super|hyper|anti|co|pre|post|bi|tri|poly|micro|meta|ultra|inter|intra|re|un|eigen"
)
"""A pattern for the prefixes that authors write with a hyphen or without: `non-linear`, `nonlinear`."""

_IRREGULAR = {
    "matrices": "matrix",
    "vertices": "vertex",
    "indices": "index",
    "simplices": "simplex",
    "vortices": "vortex",
    "helices": "helix",
    "hedra": "hedron",
    "automata": "automaton",
    "criteria": "criterion",
    "phenomena": "phenomenon",
    "spectra": "spectrum",
    "maxima": "maximum",
    "minima": "minimum",
    "extrema": "extremum",
    "optima": "optimum",
    "equilibria": "equilibrium",
    "continua": "continuum",
    "momenta": "momentum",
    "strata": "stratum",
    "bacteria": "bacterium",
    "formulae": "formula",
    "lemmata": "lemma",
    "tableaux": "tableau",
    "radii": "radius",
    "calculi": "calculus",
    "annuli": "annulus",
    "nuclei": "nucleus",
    "stimuli": "stimulus",
    "fungi": "fungus",
    "genera": "genus",
    "children": "child",
    "women": "woman",
    "leaves": "leaf",
    "sheaves": "sheaf",
    "halves": "half",
    "zeroes": "zero",
    "lyses": "lysis",
    "theses": "thesis",
    "gnoses": "gnosis",
    "stenoses": "stenosis",
    "thromboses": "thrombosis",
    "stases": "stasis",
    "appendices": "appendix",
    "moduli": "modulus",
}
_WHOLE_WORDS = {
    "bases": "basis",
    "axes": "axis",
    "tori": "torus",
    "loci": "locus",
    "foci": "focus",
    "media": "medium",
    "mice": "mouse",
    "men": "man",
    "teeth": "tooth",
    "gases": "gas",
    "biases": "bias",
    "lenses": "lens",
    "atlases": "atlas",
    "topoi": "topos",
    "toposes": "topos",
    "caches": "cache",
    "niches": "niche",
    "buses": "bus",
    "crises": "crisis",
    "lives": "life",
    "movies": "movie",
    "apis": "api",
    "abuses": "abuse",
}
_UNCHANGED = frozenset(
    {"series", "species", "bias", "lens", "atlas", "chaos", "topos", "news", "aids", "plus", "this", "thus"}
)
_IRREGULAR_PLURALS = tuple(_IRREGULAR)
_IRREGULAR_ENDING = re.compile(f"(?:{'|'.join(_IRREGULAR)})$")
_SINGULAR_ENDING = re.compile(r"ss$|[aeiouy].*[ui]s$")  # With no other vowel it is an acronym's plural: LMIs, GPUs.
_ES_ENDING = re.compile(r"(?:ss|x|sh|ch|[^aeio][^aeiouf]us|[eio][^aeiouf]us)es$")


def singular(word: str) -> str:
    """A form that a lower-case noun and its plural share. It need not be a word: `Stokes` gives `stoke`."""
    if word in _WHOLE_WORDS:
        return _WHOLE_WORDS[word]
    if word.endswith(_IRREGULAR_PLURALS) and (irregular := _IRREGULAR_ENDING.search(word)):
        return word[: irregular.start()] + _IRREGULAR[irregular[0]]
    if len(word) < 4 or word[-1] != "s" or word in _UNCHANGED or _SINGULAR_ENDING.search(word):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if _ES_ENDING.search(word) else word[:-1]
