"""The Review page around its rows: the layout, the progress and the list of clusters."""

from collections.abc import Mapping, Sequence

from pairloom.insight.clusters import describe_clusters
from pairloom.insight.signed_off import signed_off
from pairloom.project import Project, Snapshot
from pairloom.project.shaping import MAX_NAME
from pairloom.ui.markup import Html, button, join, tag
from pairloom.ui.review_page.members import cluster_label
from pairloom.ui.sheet.controls import footer, part
from pairloom.ui.text import counted

KEYS = "Arrows go from row to row, Space marks one, and 1 to 3 send it to a cluster."
ESTIMATE = "A rough guess. It holds only if these clusters are the kinds that you have in mind."


def layout() -> Html:
    """The fields are here, and never drawn again, so that nothing disturbs typing."""
    typed = {"list": "sheet-names", "maxlength": MAX_NAME, "autocomplete": "off"}
    name = tag(
        "label.naming",
        tag("input", aria_label="Cluster name", data_field="name", data_keys="n", **typed),
        tag("span.suggested", "Suggested"),
    )
    sign_off = tag("span.words", "Sign off"), tag("kbd", "↵", aria_hidden="true")
    head = tag(
        "div.bar",
        name,
        tag(
            "button.primary", sign_off, data_do="signOff", data_keys="enter", data_testid="sign-off"
        ),
        button("Later", keys="l", title="Keep the name and marks, and come back to it", do="later"),
        part("tools", "div.tools"),
    )
    target = {"aria_label": "Move the marked rows to", "placeholder": "or to a name… (T)"}
    marked = tag(
        "div.marked",
        tag("b.tally", data_testid="marked"),
        button("Move out now", keys="x", title="Signing off moves them too", do="saveMarks"),
        tag("input", data_field="target", data_keys="t", **target, **typed),
        button("Clear marks", "plain", do="clearMarks"),
    )
    hint = tag(
        "p.hint",
        "Least sure first. Click any that don’t belong, or → where it goes. Shift+click for a run.",
        title=KEYS,
    )
    return join(
        tag("header", tag("h1", "Review"), part("progress", "div.progress"), part("steps")),
        part("queue", "nav.queue", aria_label="Clusters"),
        tag("div.head", head, part("about", "p.about")),
        tag("div.guide", hint, marked),
        part("rows", "section.rows", aria_label="Rows of this cluster"),
        part("additions", "section.additions", aria_label="Possible additions"),
        footer(part("names", "datalist", id="sheet-names"), part("faces", hidden="")),
    )


def progress(snapshot: Snapshot) -> Html:
    done = signed_off(snapshot)
    return join(
        tag("progress", value=f"{done.share:.4f}", aria_label="Rows signed off"),
        tag("b", done.headline, data_testid="signed-off"),
        tag("span.muted", done.outlook, title=ESTIMATE),
    )


def queue(
    snapshot: Snapshot, suggested: Mapping[int, str], waiting: Sequence[int], current: int | None
) -> Html:
    def entry(cluster: int) -> Html:
        return tag(
            "button",
            cluster_label(snapshot, suggested, cluster),
            tag("small", f"{snapshot.sizes[cluster]:,}"),
            data_view={"cluster": cluster, "page": 0, "onward": False},
            data_testid="cluster",
            value=cluster,
            aria_current="true" if cluster == current else None,
        )

    return join(
        (tag("h2", f"{title} · {len(clusters)}"), map(entry, clusters))
        for title, clusters in [("To review", waiting), ("Signed off", snapshot.locked)]
        if clusters
    )


def about(project: Project, snapshot: Snapshot, cluster: int) -> Html:
    [profile] = [each for each in describe_clusters(project, snapshot) if each.cluster == cluster]
    signed = f"signed off by {snapshot.locked_by(cluster)}"
    facts = [signed * (cluster in snapshot.locked), snapshot.descriptions.get(cluster)]
    words = " · ".join(["", *filter(None, [*facts, profile.summary])])
    return join(tag("b", counted(profile.size, "row")), tag("span", words, title=profile.summary))


def tools(snapshot: Snapshot, cluster: int) -> Html:
    this = {"cluster": cluster}
    if cluster in snapshot.locked:
        change = button("Reopen", "plain", event={"type": "unlock"} | this)
    else:
        change = button(
            "Split", "plain", title="It holds two kinds", event={"type": "split"} | this
        )
    return join(
        change,
        button("Compare", "plain", go={"page": "compare", "query": {"a": cluster}}),
        button("Look inside", "plain", go={"page": "clusters", "query": {"inside": cluster}}),
    )


def finished(snapshot: Snapshot) -> Html:
    rows, clusters = sum(snapshot.sizes.values()), counted(len(snapshot.sizes), "cluster")
    return tag(
        "div.empty",
        tag("h2", "Every cluster is signed off"),
        tag("p.muted", f"{counted(rows, 'row')} in {clusters}. Choose one to look at it again."),
        button("Go to Export", "primary", go={"page": "export"}),
    )
