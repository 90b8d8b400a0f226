"""The review pages as anyone gets them: a form for the token, and a script that fetches the rest."""

from flask import Blueprint, render_template, request

blueprint = Blueprint("review", __name__, url_prefix="/review")


@blueprint.get("", strict_slashes=False)
@blueprint.get("/<any(links, proposals):part>")
@blueprint.get("/queues/<name>")
def page(part: str = "queues", name: str = "") -> str:
    source = f"{request.script_root}/review/private/{part}" + f"/{name}" * bool(name.isalnum())
    return render_template("review/shell.html", title="Review", part=part, source=source)
