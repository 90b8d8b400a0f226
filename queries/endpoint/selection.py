"""A SELECT query, taken apart far enough to ask for its rows a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from queries.endpoint.tokens import written


@dataclass(frozen=True)
class SelectedRows:
    text: str
    variables: list[str]
    limit: int | None
    offset: int
    in_total_order: str
    """The query with no LIMIT, OFFSET or closing VALUES, and with every variable to break its order's ties."""
    closing_values: str

    @classmethod
    def of(cls, tokens: list[str], variables: list[str]) -> Self:
        """`tokens` must have been parsed."""
        places = {tokens[place]: place for place in outermost(tokens)}
        numbers = {word: int(tokens[places[word] + 1]) for word in ("LIMIT", "OFFSET") if word in places}
        values = places.get("VALUES", len(tokens))
        end = min([values, *(places[word] for word in numbers)])
        order = ["ORDER", "BY"] * ("ORDER" not in places and bool(variables)) + [f"?{name}" for name in variables]
        ordered, closing = written(tokens[:end] + order), written(tokens[values:])
        return cls(written(tokens), variables, numbers.get("LIMIT"), numbers.get("OFFSET", 0), ordered, closing)

    def page(self, start: int, size: int, *, nested: bool) -> str:
        """Virtuoso sorts any number of rows only in a subquery. SPARQL lets other servers drop a subquery's order."""
        window = f"LIMIT {size} OFFSET {self.offset + start}"
        if not nested:
            return f"{self.in_total_order} {window} {self.closing_values}"
        names = " ".join(f"?{name}" for name in self.variables) or "*"
        return f"SELECT {names} {{ {{ {self.in_total_order} {self.closing_values} }} }} {window}"


def outermost(tokens: list[str]) -> Iterator[int]:
    """The places of the tokens that no braces enclose, the outermost braces among them."""
    depth = 0
    for place, token in enumerate(tokens):
        depth -= token == "}"
        if not depth:
            yield place
        depth += token == "{"
