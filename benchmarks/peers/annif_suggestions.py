"""Write a trained Annif Bonsai's suggestions as JSON. It runs in Annif's own environment.

PEER/bin/python annif_suggestions.py TOOLS MODEL TEST OUTPUT
"""

import json
import os
import sys
from pathlib import Path

SUGGESTIONS = 100
"""All that the back end gives, so that ten remain when some codes are not admitted."""


def main(tools: str, model: str, test: str, output: str) -> None:
    sys.path.insert(0, tools)
    os.chdir(model)
    os.environ["NLTK_DATA"] = f"{model}/nltk"

    from annif.corpus import Document
    from annif.registry import AnnifRegistry
    from annif_peer import read_corpus, text

    project = AnnifRegistry("projects.cfg", "data", False).get_project("bonsai")
    documents, ranked = read_corpus(test), {}
    for start in range(0, len(documents), 32):
        batch = documents[start : start + 32]
        suggested = project.suggest([Document(text=text(document)) for document in batch]).filter(SUGGESTIONS)
        for document, hits in zip(batch, suggested, strict=True):
            ranked[document["id"]] = [project.subjects[hit.subject_id].uri.removeprefix("urn:c:") for hit in hits]
    Path(output).write_text(json.dumps(ranked), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
