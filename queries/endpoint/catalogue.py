"""The small graph that says which named graph holds a dataset's current version.

Each publication fills a named graph of its own, so no reader ever has to look at one that is changing.
"""

import re
import secrets
from dataclasses import dataclass

from pyoxigraph import NamedNode
from xxhash import xxh3_128_hexdigest

from kg.errors import InputError
from kg.storage.generation import Generation
from queries.endpoint.client import Client
from queries.endpoint.settings import EndpointError

_PREFIXES = """PREFIX dcat: <http://www.w3.org/ns/dcat#> PREFIX dcterms: <http://purl.org/dc/terms/>
PREFIX void: <http://rdfs.org/ns/void#> PREFIX adms: <http://www.w3.org/ns/adms#>
PREFIX prov: <http://www.w3.org/ns/prov#>
"""


@dataclass(frozen=True)
class Version:
    graph: str
    stamp: str
    history: str
    triples: int | None
    """Stated only while the graph is whole."""
    is_current: bool
    is_draft: bool

    def leads_to(self, generation: Generation) -> bool:
        """Whether `generation` is this one, or grew from it. What a removal left half described is in nobody's way."""
        if not (self.stamp and self.history) or self.stamp == stamp_of(generation):
            return True
        name, loads = self.stamp.partition("-")[0], self.history.partition("-")[0]
        if not (name.isdecimal() and loads.isdecimal()):
            return False
        return int(name) < int(generation.name) and self.history == generation.manifest.history(int(loads))


def stamp_of(generation: Generation) -> str:
    """The same for a copy of the folder, and for nothing else."""
    return f"{generation.name}-{xxh3_128_hexdigest(generation.layout.manifest.read_bytes())}"


class Catalogue:
    def __init__(self, client: Client, default_dataset: str) -> None:
        self._client = client
        self.dataset = (client.endpoint.dataset or default_dataset).removesuffix("/")
        self.graph = f"{self.dataset}/versions"
        try:
            self._dataset, self._graph = NamedNode(self.dataset), NamedNode(self.graph)
        except ValueError:
            raise InputError("a dataset's name must be an IRI, such as https://example.org/maths") from None

    def versions(self) -> list[Version]:
        reply = self._client.query("SELECT ?s ?p ?o { ?s ?p ?o }", self.graph)
        if reply.at_row_limit:
            raise EndpointError(self._client.endpoint.url, "returns too few rows; raise its ResultSetMaxRows")
        facts: dict[str, dict[str, list[str]]] = {}
        for row in reply.rows:
            name = row["p"]["value"].replace("#", "/").rpartition("/")[2]
            facts.setdefault(row["s"]["value"], {}).setdefault(name, []).append(row["o"]["value"])
        pointers = facts.get(self.dataset, {})
        if not all(map(self._is_ours, pointers.get("hasCurrentVersion", []) + pointers.get("next", []))):
            cause = f"keeps another program's versions in <{self.graph}>; choose another name with --endpoint-dataset"
            raise EndpointError(self._client.endpoint.url, cause)
        return [
            Version(
                graph,
                own.get("identifier", [""])[0],
                own.get("provenance", [""])[0],
                int(own["triples"][0]) if "triples" in own else None,
                graph in pointers.get("hasCurrentVersion", ()),
                graph in pointers.get("next", ()),
            )
            for graph, own in facts.items()
            if self._is_ours(graph)
        ]

    def is_whole(self, graph: str) -> bool:
        """A graph that somebody else dropped, or that this user may not read, keeps its mark but looks empty."""
        query = f"{_PREFIXES} ASK {{ <{graph}> void:triples ?count . ?load a prov:Activity }}"
        return bool(self._client.query(query, self.graph, graph).truth)

    def new_graph(self) -> str:
        return f"{self.graph}/{secrets.token_hex(8)}"

    def beginning(self, graph: str, generation: Generation) -> list[str]:
        """This and the following are updates, to be run in order. Any other draft can no longer become current."""
        stamp, history = stamp_of(generation), generation.manifest.history()
        facts = f'dcterms:identifier "{stamp}" ; dcterms:provenance "{history}"'
        added = self._inside(f"{self._dataset} adms:next <{graph}> . <{graph}> {facts}")
        return [self._deleting(f"{self._dataset} adms:next ?draft"), f"{_PREFIXES} INSERT DATA {added}"]

    def switching(self, graph: str, triples: int) -> list[str]:
        current, draft = f"{self._dataset} dcat:hasCurrentVersion", f"{self._dataset} adms:next <{graph}>"
        still_draft = self._inside(draft)
        return [
            f"{_PREFIXES} INSERT {self._inside(f'<{graph}> void:triples {triples:d}')} WHERE {still_draft}",
            f"""{_PREFIXES} DELETE {self._inside(f"{current} ?old")} INSERT {self._inside(f"{current} <{graph}>")}
                WHERE {self._inside(f"{draft} OPTIONAL {{ {current} ?old }}")}""",
            self._deleting(draft),
        ]

    def retiring(self, graph: str) -> list[str]:
        """Before a graph is dropped, readers must learn that it is no longer whole."""
        return [
            self._deleting(f"{self._dataset} ?pointer <{graph}>"),
            self._deleting(f"<{graph}> void:triples ?count"),
        ]

    def forgetting(self, graph: str) -> list[str]:
        """Only once it is empty, so that a later run can finish what this one could not."""
        return [self._deleting(f"<{graph}> ?p ?o")]

    def _is_ours(self, graph: str) -> bool:
        """Whatever the catalogue says, no other graph is ever read or dropped."""
        parent, _, token = graph.rpartition("/")
        return parent == self.graph and bool(re.fullmatch("[0-9a-f]{16}", token))

    def _inside(self, pattern: str) -> str:
        return f"{{ GRAPH {self._graph} {{ {pattern} }} }}"

    def _deleting(self, pattern: str) -> str:
        return f"{_PREFIXES} DELETE {self._inside(pattern)} WHERE {self._inside(pattern)}"
