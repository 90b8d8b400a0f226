"""`mathkg demo`: the product on the bundled sample."""

import click


@click.command("demo")
def command() -> None:
    """Load the bundled sample, and print an explained prediction."""
    import tempfile
    from pathlib import Path

    from kg.documents import Document
    from kg.folder import GraphFolder
    from loaders.load import LoadOptions, load
    from mathkg.answers import print_answer
    from mathkg.console import progress_display
    from queries.options import Options
    from queries.prediction import Predictor

    sample = Path(__file__).parents[1] / "sample"
    keywords = ("black hole", "path integral")
    with tempfile.TemporaryDirectory(prefix="mathkg-demo-") as scratch:
        folder = GraphFolder(scratch)
        with progress_display() as progress:
            summary = load(folder, [sample / "documents.jsonl"], LoadOptions(scheme=sample / "classes.tsv"), progress)
        print(f"Loaded the sample: {summary.added} invented, model-labelled records.")
        print(f"Classes for the keywords {' and '.join(f'“{keyword}”' for keyword in keywords)}:\n")
        with folder.open() as generation:
            print_answer(
                Predictor(generation, Options(top=3, explain=True)).one(Document(keywords=keywords)), explain=True
            )
