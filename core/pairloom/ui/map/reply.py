"""One exchange with the browser: act on its mail, then describe all that it should show.

Nothing here touches Streamlit, so the whole loop can be tested as a function.
"""

import json
from functools import partial
from typing import Any

import numpy as np

from pairloom.project import Project
from pairloom.project.cache import content_key
from pairloom.ui.inbox import Event
from pairloom.ui.map import events
from pairloom.ui.map.scene import scene
from pairloom.ui.map.session import MapSession


def respond(
    project: Project,
    author: str,
    session: MapSession,
    mail: dict[str, Any] | None,
    guided: bool = False,
) -> bytes | None:
    """Return the reply, or None if there are no clusters to show.

    An idle browser sends only a ping, and is told only whether to ask for more.
    """
    mail = mail if mail and mail.get("project") == project.id else {}
    if not mail:  # the page was just opened, perhaps after work on another
        session.interview.move_on()
    if ping := "ping" in mail:
        mail = session.mail
    posted, session.mail = mail.get("events", []), mail and mail | {"events": []}
    _catch_up(project, author, session, posted)
    now = session.snapshot
    if session.failed or now is None or now.source is not project.source:
        return None
    view, hover = mail.get("view", {}), mail.get("hover")
    if view.get("data") != project.source.key:
        view, hover = {}, None  # they name rows of other data
    header, arrays = scene(project, author, session, view, hover, guided)
    if not posted and not session.busy:
        session.hints.refresh(project, now)
    header |= {"project": project.id, "data": project.source.key, "jump": session.jump}
    key = content_key(json.dumps(header))
    if ping and mail:
        return _pack({"stale": key != session.scene_key}, {})
    session.scene_key = key
    answers = {event["uid"] for event in posted if event["type"] == "answer"}
    handled = session.inbox.saved
    header |= {
        "heard": bool(mail),
        "stamp": mail.get("stamp"),
        # Until its effect shows, an answer stays in the outbox, where it blocks a second one.
        "acknowledged": [uid for uid in handled if not (session.busy and uid in answers)],
        "stuck": len(handled) < len(posted) or session.busy,
        "answered": bool(answers),
    }
    have = mail.get("have", {})
    return _pack(header, {k: v for k, v in arrays.items() if have.get(k) != header["versions"][k]})


def _catch_up(project: Project, author: str, session: MapSession, posted: list[Event]) -> None:
    news, trouble = session.inbox.save(project, author, posted, partial(events.apply, session))
    snapshot = session.clusters_in_time(project)
    session.news, session.busy = news or session.news, snapshot is None
    if snapshot is None:
        session.say(f"{session.news} Still forming the clusters. You can wait, or undo.".lstrip())
    elif snapshot is not (before := session.snapshot):
        editor = project.last_author
        elsewhere = "Updated." if editor in (author, "") else f"{editor} made a change."
        if session.news or before is None or not before.is_same_work(snapshot):
            session.say(session.news)
        session.turn_to(snapshot, session.news or elsewhere, own=bool(session.news))
        session.news = ""
    if trouble:
        session.say(trouble, trouble=True)


def _pack(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> bytes:
    listed = [(name, array.dtype.name, array.nbytes) for name, array in arrays.items()]
    text = json.dumps(header | {"arrays": listed}).encode()
    return b"".join(
        [len(text).to_bytes(4, "little"), text, *(a.tobytes() for a in arrays.values())]
    )
