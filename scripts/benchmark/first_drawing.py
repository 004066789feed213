"""Runs in Pyodide for `processor.py`, and does what the browser's worker does to go live."""

import gc
from importlib import import_module


def main(slug: str) -> None:
    """Print the seconds of processor time that Node has used, on all its threads."""
    gc.disable()
    import_module("app.worker.dataclass_code").reuse()
    from app.worker.start import start

    list(start(slug, "{}", _no_download).redraw())
    used = import_module("js").process.cpuUsage()
    print((used.user + used.system) / 1e6)


def _no_download(name: str) -> bytes:
    raise LookupError(f"this lesson downloads {name}; measure another")
