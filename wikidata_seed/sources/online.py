"""What the two online sources share: manners towards the service, and a cache of its answers."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import orjson
from platformdirs import user_cache_path

from kg.errors import InputError, ServiceError
from kg.storage.database import as_list
from kg.support.parallel import batches
from kg.support.progress import Progress, silent
from kg.support.services import BUSY_STATUSES, TransientError, authority, patiently

CONNECT_TIMEOUT_S = 4
READ_TIMEOUT_S = 65
"""The query service gives up after 60 s, and should be the one to say so."""
RETRY_WAITS_S = (1, 4, 15, 60)
DELAY_S = 0.3
"""Wikimedia allows an identified client 200 requests a minute."""
CACHE_DAYS = 30

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class Access:
    """How to reach Wikidata online."""

    contact: str | None = None
    sparql_url: str = "https://query.wikidata.org/sparql"
    wikidata_api: str = "https://www.wikidata.org/w/api.php"
    wikipedia_api: str = "https://en.wikipedia.org/w/api.php"
    delay: float = DELAY_S
    refresh: bool = False

    @property
    def user_agent(self) -> str:
        contact = (self.contact or "").strip()
        if not contact:
            raise InputError(
                "Wikimedia asks every client for its operator's contact: "
                "give an e-mail address or a user page with --contact, or in MATHKG_CONTACT"
            )
        if not (contact.isascii() and contact.isprintable()) or len(contact) > 200 or set(contact) & set("{}"):
            raise InputError("--contact takes an e-mail address or a URL, in at most 200 plain ASCII characters")
        return f"mathkg/{version('mathkg')} ({contact})"


def cache_folder() -> Path:
    folder = user_cache_path("mathkg") / "wikidata"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class WikimediaService:
    """One address. It gets one request at a time, and none for what it has answered before."""

    def __init__(self, url: str, access: Access, progress: Progress = silent) -> None:
        if not (host := authority(url)) or "@" in host:
            raise InputError("a service's address has the form https://HOST[:PORT]/PATH")
        self.url, self.host = url, host
        self.has_answered = False
        self._access, self._progress, self._last_request = access, progress, 0.0

    def send(self, request: Callable[[], Result]) -> Result:
        """The result of `request`, which is tried again as long as it raises `TransientError` and patience lasts."""

        def attempt() -> Result:
            time.sleep(max(0, self._last_request + self._access.delay - time.monotonic()))
            self._last_request = time.monotonic()
            return request()

        try:
            result = patiently(attempt, RETRY_WAITS_S, self._wait)
        except TransientError as error:
            pause = f" and asks for a pause of {error.pause:.0f} s" if error.pause else ""
            raise ServiceError(f"{error}{pause}; run the command again later, and it resumes") from None
        self.has_answered = True
        return result

    def _wait(self, seconds: float, error: TransientError) -> None:
        self._progress(f"{error}; waiting {seconds:.0f} s", 0, None)
        time.sleep(seconds)

    def refusal(self, status: int, retry_after: str | None) -> ServiceError:
        self.has_answered = True
        if status in BUSY_STATUSES:
            return TransientError(f"{self.host} answered {status}", retry_after)
        return ServiceError(f"{self.host} answered {status}; check the address and the contact")

    def silence(self, error: BaseException) -> ServiceError:
        """A host that has never answered is not worth a wait: most likely there is no network."""
        cause = getattr(getattr(error, "reason", error), "strerror", None) or "no answer"
        if self.has_answered:
            return TransientError(f"the line to {self.host} broke ({cause})")
        return ServiceError(f"cannot reach {self.host} ({cause}); check the network, or give a dump as --source")

    def ask(
        self,
        stage: str,
        questions: Iterable[str],
        size: int,
        fetch: Callable[[list[str]], Mapping[str, Any]],
        *,
        cached: bool = True,
    ) -> dict[str, Any]:
        """The answers that `fetch` gives to batches of `size` questions; it leaves out those that have none.

        Only a batch that was answered whole is kept, so a failure is never remembered as "no such item".
        """
        questions = list(dict.fromkeys(questions))
        topic, now, path = f"{self.url} {stage}", time.time(), cache_folder() / "answers.sqlite"
        try:
            with closing(sqlite3.connect(path if cached else ":memory:", timeout=30)) as cache:
                cache.execute("""CREATE TABLE IF NOT EXISTS answers (
                                 topic, question, answer, time, PRIMARY KEY (topic, question)) WITHOUT ROWID""")
                with cache:
                    cache.execute("DELETE FROM answers WHERE time < ?", (now - CACHE_DAYS * 86400,))
                query = """SELECT question, answer FROM answers
                           WHERE topic = ? AND question IN (SELECT value FROM json_each(?))"""
                rows = cache.execute(query, (topic, as_list([] if self._access.refresh else questions)))
                answers = {question: orjson.loads(answer) for question, answer in rows}
                for batch in batches([question for question in questions if question not in answers], size):
                    self._progress(stage, len(answers), len(questions))
                    found = fetch(batch)
                    written = {question: orjson.dumps(found.get(question)) for question in batch}
                    with cache:
                        kept = ((topic, question, answer, now) for question, answer in written.items())
                        cache.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", kept)
                    answers |= {question: orjson.loads(answer) for question, answer in written.items()}
        except sqlite3.Error as error:
            raise ServiceError(f"the cache {path} cannot be used ({error}); it is safe to delete") from error
        return {question: answer for question, answer in answers.items() if answer}
