"""What a graph was given, carried from one generation into the next and changed there."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property

import orjson
from xxhash import xxh3_128

from kg.database import open_for_writing
from kg.errors import GraphError, InputError
from kg.folder import Draft, GraphFolder
from kg.manifest import Manifest
from kg.progress import Progress
from kg.schemes import Scheme
from loaders.intake import Intake
from loaders.links import merge_links
from loaders.problems import Problems
from loaders.schemes import with_previous_edition
from loaders.summary import Summary


class Inputs:
    def __init__(self, draft: Draft, intake: Intake) -> None:
        self.layout, self.intake, self._draft = draft.layout, intake, draft
        self.manifest = draft.previous.manifest if draft.previous else Manifest()
        self.must_build = False
        """Set where something changed that the manifest's digest does not cover."""

    @cached_property
    def scheme(self) -> Scheme | None:
        """The scheme with its retired classes. Ask for it only once the scheme files are in place."""
        layout = self.layout
        scheme, previous = (
            Scheme.from_json(p.read_bytes()) if p.exists() else None for p in (layout.scheme, layout.previous_scheme)
        )
        conversion = orjson.loads(layout.conversion.read_bytes()) if layout.conversion.exists() else {}
        if not previous and not conversion:
            return scheme
        if not scheme:
            raise InputError("a previous scheme or a conversion file needs the current scheme: give --scheme too")
        return with_previous_edition(scheme, previous, {old: tuple(new) for old, new in conversion.items()})

    def publish(self, progress: Progress) -> None:
        """Build and publish the generation, unless its inputs are those of the last."""
        connection, summary, previous = self.intake.connection, self.intake.summary, self._draft.previous
        connection.commit()
        citations = dict(connection.execute("SELECT coalesce(source, ''), count(*) FROM documents GROUP BY 1"))
        if not citations:
            raise InputError("the graph would have no documents; to discard a graph, delete its folder")
        manifest = replace(self.manifest, inputs_digest=self._digest(), citations=citations)
        if previous and not self.must_build and manifest.inputs_digest == previous.manifest.inputs_digest:
            summary.sizes = previous.manifest.sizes
            return
        from loaders.build import build

        manifest, summary.unknown_codes = build(self.layout, manifest, self.scheme, progress)
        progress("Flushing to disk", 0, None)
        self._draft.publish()
        summary.sizes, summary.changed = manifest.sizes, True

    def _digest(self) -> str:
        whole = xxh3_128(orjson.dumps([self.manifest.base_iri, self.manifest.licence]))
        for path in (self.layout.scheme, self.layout.previous_scheme, self.layout.conversion):
            whole.update(path.read_bytes() if path.exists() else b"-")
        rows = self.intake.connection.execute("SELECT digest, source, public_abstract FROM documents ORDER BY id")
        while batch := rows.fetchmany(10_000):
            whole.update(orjson.dumps(batch))
        return whole.hexdigest()


@contextmanager
def changing(folder: GraphFolder, progress: Progress, *, create: bool = False) -> Iterator[Inputs]:
    """A copy of the graph's inputs to change. It becomes the graph when the block ends, and is dropped on an error."""
    summary = Summary()
    try:
        with folder.writing(create=create) as draft:
            layout = draft.layout
            layout.scratch.mkdir()
            if not create or draft.previous:
                shutil.copytree(draft.require_previous().layout.inputs, layout.inputs, copy_function=shutil.copyfile)
            else:
                layout.inputs.mkdir()
                merge_links(layout.links, [])
            with (
                closing(open_for_writing(layout.documents)) as connection,
                closing(Problems(layout.scratch, summary)) as problems,
            ):
                inputs = Inputs(draft, Intake(connection, summary, problems))
                yield inputs
                inputs.publish(progress)
                problems.keep(folder.path)
    except (OSError, sqlite3.Error) as error:
        raise GraphError(f"{folder.name} could not be written and is unchanged: {error}") from error
