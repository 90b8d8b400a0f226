"""Creating a graph, or adding to it. A load happens whole or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import orjson
from pyoxigraph import NamedNode

from kg.errors import InputError
from kg.folder import GraphFolder
from kg.iris import checked_base
from kg.links import QID
from kg.progress import Progress, silent
from loaders.cluster import mapper_for
from loaders.inputs import Inputs, changing
from loaders.intake import ON_CONFLICT
from loaders.links import apply_link_decisions, merge_links
from loaders.publishing import publish
from loaders.readers import ReadOptions, read_links
from loaders.reviewed import reviewed_documents
from loaders.schemes import read_conversion, read_scheme
from loaders.sources import Source, read_source, source_name
from loaders.summary import Summary


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """The graph remembers its schemes, base IRI and licence; None leaves them as they are."""

    scheme: Path | None = None
    previous_scheme: Path | None = None
    conversion: Path | None = None
    links: Path | None = None
    base_iri: str | None = None
    licence: str | None = None
    cite: str | None = None
    publish_abstracts: bool | None = None
    on_conflict: str = "stop"
    refit: bool | None = None
    """By default a large graph takes a few changes into its counts at once, and into its weights later."""
    scheduler: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)


def load(folder: GraphFolder, sources: Sequence[Source], options: LoadOptions, progress: Progress = silent) -> Summary:
    """Create the graph, or add to it."""
    if options.on_conflict not in ON_CONFLICT:
        raise InputError(f"on_conflict must be one of {', '.join(ON_CONFLICT)}")
    if not sources and (options.cite or options.publish_abstracts is not None):
        raise InputError("--cite and --publish-abstracts describe the files of a load; name those files again")
    cite = options.cite and (
        options.cite.upper() if QID.fullmatch(options.cite.upper()) else _address("--cite", options.cite)
    )
    with mapper_for(options.scheduler) as mapper, changing(folder, create=bool(sources)) as inputs:
        if apply_link_decisions(inputs.layout.links, folder):
            inputs.must_publish = True
        _apply_settings(inputs, options)
        names = [source_name(source) for source in sources]
        inputs.manifest = inputs.manifest.after("load", [Path(name).name for name in names], cite)
        with reviewed_documents(inputs, folder):
            for name, source in zip(names, sources, strict=True):
                records = read_source(source, options.reading, inputs.scheme, inputs.checking_room(progress))
                inputs.intake.take(
                    name,
                    records,
                    cite=cite,
                    publish_abstracts=options.publish_abstracts,
                    on_conflict=options.on_conflict,
                )
        publish(inputs, progress, refit=options.refit, mapper=mapper)
    return inputs.intake.summary


def _apply_settings(inputs: Inputs, options: LoadOptions) -> None:
    layout, reading = inputs.layout, ReadOptions(encoding=options.reading.encoding)
    if options.base_iri:
        inputs.manifest = replace(inputs.manifest, base_iri=checked_base(options.base_iri))
    if options.licence:
        inputs.manifest = replace(inputs.manifest, licence=_address("--licence", options.licence))
    for file, kept in ((options.scheme, layout.scheme), (options.previous_scheme, layout.previous_scheme)):
        if file:
            kept.write_bytes(read_scheme(file, reading).to_json())
    if options.conversion:
        layout.conversion.write_bytes(orjson.dumps(read_conversion(options.conversion, reading)))
    if options.links and merge_links(layout.links, read_links(options.links, reading)):
        inputs.must_publish = True


def _address(option: str, text: str) -> str:
    try:
        if text.startswith(("http://", "https://")):
            return NamedNode(text).value
    except ValueError:
        pass
    wanted = "a URL or a Wikidata QID" if option == "--cite" else "a URL"
    raise InputError(f"{option} takes {wanted}, such as https://example.org/page; not {text!r}")
