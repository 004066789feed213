"""Mirrors a Panel app's Bokeh document to the page. Changes travel one way only."""

from typing import Any
from weakref import WeakKeyDictionary

import panel as pn
from bokeh.core.serialization import Serializer
from bokeh.document import Document
from bokeh.document.events import DocumentChangedEvent, DocumentPatchedEvent


class Mirror:
    """Sends the whole document once, and after that only what has changed."""

    def __init__(self, app: pn.viewable.Viewer) -> None:
        self._document = Document()
        self._view = app.__panel__()
        self._events: list[DocumentPatchedEvent] = []
        self.sent = False

    def take(self) -> dict[str, Any]:
        """The JSON that brings the page up to date: a `document` at first, then a `patch`."""
        if not self.sent:
            self.sent = True
            # Only now, because a document looks through all its models whenever it gains one.
            self._document.add_root(self._view.get_root(self._document))
            self._document.on_change(self._record)
            return {"document": self._document.to_json(deferred=False)}
        # As panel.io.pyodide does it, but one patch for a whole redraw, so the page paints once.
        models = self._document.models
        serializer = Serializer(references=models.synced_references, deferred=False)
        events, self._events = self._events, []
        patch = {"events": serializer.encode(events)}
        models.flush_synced(lambda model: not serializer.has_ref(model))
        return {"patch": patch}

    def close(self) -> None:
        """Have Panel forget the app, as its server does when a session ends."""
        for root in self._document.roots:
            self._view._cleanup(root)
            pn.state._views.pop(root.ref["id"], None)
        # These are keyed weakly, but their values refer to the document and so would keep it.
        for cache in vars(type(pn.state)).values():
            if isinstance(cache, WeakKeyDictionary):
                cache.pop(self._document, None)

    def _record(self, event: DocumentChangedEvent) -> None:
        if isinstance(event, DocumentPatchedEvent):
            self._events.append(event)
