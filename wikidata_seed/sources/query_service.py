"""A Wikidata query service as a source, through SPARQLWrapper. The queries are plain SPARQL 1.1."""

import http.client
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from urllib.error import HTTPError

import orjson
from pyoxigraph import Literal
from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import EndPointInternalError, SPARQLWrapperException

from kg.errors import ServiceError
from kg.iris import WIKIDATA
from kg.storage.links import QID
from kg.support.progress import Progress, silent
from wikidata_seed.sources.items import LANGUAGES, Checked, Item, Wanted
from wikidata_seed.sources.online import READ_TIMEOUT_S, Access, WikimediaService
from wikidata_seed.sources.spellings import spellings

NAMES_PER_QUERY = 300
ITEMS_PER_QUERY = 200
ROWS_PER_PAGE = 10_000

_PREFIXES = f"""PREFIX wd: <{WIKIDATA}>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX schema: <http://schema.org/>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
"""
_ARTICLE = "?page schema:about ?item ; schema:isPartOf <https://en.wikipedia.org/> ; schema:name ?value"
_IN_OUR_LANGUAGES = 'FILTER (LANG(?value) IN ("en", "mul"))'
_NAME_PATTERNS = ("?item rdfs:label ?value", "?item skos:altLabel ?value")
_FIELD_PATTERNS = {
    "version": "?item schema:version ?value",
    "label": f"?item rdfs:label ?value {_IN_OUR_LANGUAGES}",
    "alias": f"?item skos:altLabel ?value {_IN_OUR_LANGUAGES}",
    "description": '?item schema:description ?value FILTER (LANG(?value) = "en")',
    "type": "?item wdt:P31 ?value",
    "wikipedia": _ARTICLE,
    "merged": "?item owl:sameAs ?value",
}

Row = dict[str, dict[str, str]]


class QueryService:
    name = "sparql"

    def __init__(self, access: Access, progress: Progress = silent) -> None:
        self._agent = access.user_agent
        self._service = WikimediaService(access.sparql_url, access, progress)

    def candidates(self, wanted: Sequence[Wanted]) -> Iterable[Item]:
        names = (spelling for text in wanted for spelling in spellings(text))
        named = self._service.ask("Looking up names", names, NAMES_PER_QUERY, self._named)
        qids = (qid for found in named.values() for qid in found)
        return map(Item.from_fields, self._service.ask("Reading items", qids, ITEMS_PER_QUERY, self._items).values())

    def check(self, qids: Collection[str], property_id: str, codes: Collection[str]) -> Checked:
        ask = partial(self._service.ask, size=ITEMS_PER_QUERY, cached=False)
        items = ask("Checking items", qids, fetch=partial(self._items, property_id=property_id))
        carriers = ask("Checking codes", codes, fetch=partial(self._carriers, property_id=property_id))
        return Checked({qid: Item.from_fields(fields) for qid, fields in items.items()}, carriers)

    def _named(self, names: list[str]) -> dict[str, list[str]]:
        literals = " ".join(str(Literal(name, language=language)) for name in names for language in LANGUAGES)
        return self._items_by_value(literals, " UNION ".join(f"{{ {pattern} }}" for pattern in _NAME_PATTERNS))

    def _carriers(self, codes: list[str], property_id: str) -> dict[str, list[str]]:
        return self._items_by_value(" ".join(str(Literal(code)) for code in codes), f"?item wdt:{property_id} ?value")

    def _items_by_value(self, literals: str, pattern: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for row in self._select("?value ?item", f"VALUES ?value {{ {literals} }}\n{pattern}"):
            if QID.fullmatch(qid := _plain(row["item"])):
                found[row["value"]["value"]].append(qid)
        return found

    def _items(self, qids: list[str], property_id: str = "", *, follow: bool = True) -> dict[str, Item]:
        patterns = dict(_FIELD_PATTERNS)
        if property_id:
            patterns["code"] = f"?item p:{property_id} ?statement OPTIONAL {{ ?statement ps:{property_id} ?value }}"
        # Each branch repeats the items, since not every engine carries an outer VALUES into a UNION.
        items = f"VALUES ?item {{ {' '.join(f'wd:{qid}' for qid in qids)} }}"
        branches = (f'{{ {items} {pattern} BIND ("{field}" AS ?field) }}' for field, pattern in patterns.items())
        rows = self._select("?item ?field ?value", "\nUNION ".join(branches))
        facts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in sorted(rows, key=lambda row: row.get("value", {}).get("xml:lang", "")):
            facts[_plain(row["item"])][row["field"]["value"]].append(_plain(row["value"]) if "value" in row else "")
        merged = {qid: fields["merged"][0] for qid, fields in facts.items() if fields["merged"]}
        found = {qid: _item(qid, fields) for qid, fields in facts.items() if qid not in merged}
        if follow and (targets := sorted(set(filter(QID.fullmatch, merged.values())))):
            now = self._items(targets, property_id, follow=False)
            found |= {qid: now[target] for qid, target in merged.items() if target in now}
        return found

    def _select(self, variables: str, body: str) -> list[Row]:
        if not self._service.has_answered:
            # One timeout covers connecting and answering, so a question that takes no time finds a dead line sooner.
            probe = "SELECT (1 AS ?one) WHERE {}"
            self._service.send(partial(self._request, probe, ["one"], self._service.connect_seconds))
        query = (
            f"{_PREFIXES}SELECT DISTINCT {variables} WHERE {{\n{body}\n}} ORDER BY {variables} LIMIT {ROWS_PER_PAGE}"
        )
        needed = [name for name in variables.replace("?", "").split() if name != "value" or "?field" not in variables]
        rows: list[Row] = []
        while True:
            page = self._service.send(partial(self._request, f"{query} OFFSET {len(rows)}", needed, READ_TIMEOUT_S))
            rows += page
            if len(page) < ROWS_PER_PAGE:
                return rows

    def _request(self, query: str, needed: list[str], timeout: int) -> list[Row]:
        service = self._service
        client = SPARQLWrapper(service.address, returnFormat=JSON, agent=self._agent)
        client.setMethod(POST)  # The service caches replies to GET.
        client.setOnlyConneg(True)
        client.setTimeout(timeout)
        client.setQuery(query)
        try:
            with client.query().response as response:
                body = response.read()
        except HTTPError as error:
            raise service.refusal(error.code, error.headers.get("Retry-After")) from None
        except EndPointInternalError:
            raise service.refusal(http.client.INTERNAL_SERVER_ERROR, None) from None
        except SPARQLWrapperException as error:
            raise ServiceError(
                f"{service.host} refused the query ({type(error).__name__}); check the address"
            ) from None
        except (OSError, http.client.HTTPException) as error:
            raise service.no_reply(error, service.address) from None
        try:
            rows = orjson.loads(body)["results"]["bindings"]
            if all("value" in row[name] for row in rows for name in needed):
                return rows
        except (ValueError, KeyError, TypeError):
            pass
        # Blazegraph ends a reply in the middle, under status 200, when its time runs out.
        raise service.unexpected_reply("did not answer with SPARQL results")


def _plain(node: dict[str, str]) -> str:
    return node["value"].removeprefix(WIKIDATA) if node.get("type") == "uri" else node["value"]


def _item(qid: str, fields: dict[str, list[str]]) -> Item:
    label, description, wikipedia = (next(iter(fields[name]), "") for name in ("label", "description", "wikipedia"))
    aliases = tuple(dict.fromkeys(fields["label"][1:] + fields["alias"]))
    return Item(qid, label, aliases, description, tuple(fields["type"]), wikipedia, codes=tuple(fields["code"]))
