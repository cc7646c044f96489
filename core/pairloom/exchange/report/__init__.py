"""The report: one HTML file with no script, which opens and prints with no network."""

import base64
import io
from datetime import date
from importlib.metadata import version
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from pairloom.data.wording import counted
from pairloom.exchange.report import drawing
from pairloom.insight.audit import latest_verdict
from pairloom.insight.clusters import ClusterProfile, describe_clusters
from pairloom.insight.row_cards import row_card
from pairloom.insight.shares import percent, share_of_rows
from pairloom.insight.suggested_names import suggested_names
from pairloom.insight.themes import given_themes
from pairloom.project import Kind, Project
from pairloom.project.derived import Layout
from pairloom.project.overlap import agreement

MAX_LISTED_PAIRS = 200
N_PICTURES, N_TEXTS, PICTURE_SIZE = 8, 3, 96


def render_report(project: Project, colour: drawing.Colour, layout: Layout | None = None) -> str:
    """The project as it stands, on `layout` or the best map so far, in each cluster's `colour`."""
    after = project.snapshot()
    source, before, layout = after.source, after.without_pairs, layout or project.layout()
    encoder = project.get_result("encoder")
    if encoder and source.key not in (encoder["data_key"], *encoder.get("recoded_keys", ())):
        encoder = None  # it describes data since replaced
    scores = None
    if source.truth is not None:
        scores = [agreement(snapshot.labels, source.truth) for snapshot in (before, after)]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "counted": counted,
        "grouped": "{:,}".format,
        "percent": percent,
        "decimals": "{:.2f}".format,
    }
    return templates.get_template("report.html").render(
        name=project.name,
        today=date.today().isoformat(),
        version=version("pairloom"),
        source=source,
        snapshot=after,
        n_rows=len(source.ids),
        n_moved=int(np.count_nonzero(before.labels != after.labels)),
        n_aside=int(after.aside.sum()),
        n_blank=int(after.blank.sum()),
        n_must=sum(pair.same for pair in after.pairs),
        scores=scores,
        labels_from_column=any(step.kind == Kind.LABEL_COLUMN for step in project.history()),
        audit=latest_verdict(project),
        layout=layout,
        before=drawing.draw_map(layout.xy, before, colour) if after.pairs or after.kept else None,
        after=drawing.draw_map(layout.xy, after, colour),
        drawing=drawing,
        colour=colour,
        clusters=[(each, _examples(project, each)) for each in describe_clusters(project, after)],
        suggestions=suggested_names(after),
        themes=[(each, share_of_rows(after, each.size)) for each in given_themes(after)],
        pairs=after.pairs[:MAX_LISTED_PAIRS],
        encoder=encoder,
        chart=drawing.draw_curves(encoder) if encoder and encoder["scores"] else None,
    )


def _examples(project: Project, profile: ClusterProfile) -> dict[str, Any]:
    """A cluster's typical rows: as pictures or texts where it has them, and by id."""
    cards = [row_card(project, row) for row in profile.typical[:N_PICTURES]]
    return {
        "pictures": [(card.id, _thumbnail(card.image)) for card in cards if card.image],
        "texts": [card.text for card in cards[:N_TEXTS] if card.text],
        "ids": [card.id for card in cards[:N_TEXTS]],
    }


def _thumbnail(content: bytes) -> str:
    buffer = io.BytesIO()
    with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
        image.thumbnail((PICTURE_SIZE, PICTURE_SIZE))
        image.save(buffer, kind := str(image.format))
    return f"data:image/{kind.lower()};base64,{base64.b64encode(buffer.getvalue()).decode()}"
