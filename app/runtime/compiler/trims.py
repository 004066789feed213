"""Takes out of the libraries some slow import-time work whose results a lesson never reads."""

import re
from importlib.metadata import version

# A file, a pattern, and what takes its place. Leave Pyodide's own files alone: under its licence,
# every site would have to offer their changed source.
_TRIMS = (
    # A signature for each model, which only `help()` and editors show.
    (
        "bokeh/model/model.py",
        r"(?m)^ +parameters = \[x\[0\] for x in cls\.parameters\(\)\]\n.*__signature__ = .*\n",
        "",
    ),
    # The same for each dataclass, as a stand-in for its docstring.
    ("dataclasses.py", r"if not getattr\(cls, '__doc__'\):", "if False:"),
    # Unix's event loop, which brings in SSL and cannot run here. Pyodide only extends its policy.
    ("asyncio/__init__.py", r"unix_events\._(DefaultEventLoopPolicy)", r"events._Base\1"),
    # The names of asyncio, in a form whose imports can wait.
    (
        "asyncio/__init__.py",
        r"(?s)__all__ = .*unix_events\.__all__",
        "from .unix_events import *; __all__ = ()",  # defer.py fills it in
    ),
    ("asyncio/__init__.py", r"from \.(\w+) import \*", r"\g<0>; from . import \1"),
    # The docstrings of NumPy's C functions.
    ("numpy/_core/__init__.py", r"(?m)^    _add_newdocs\w*,\n", ""),
    # A search of the installed packages, which brings in the whole of `email`.
    (
        "bokeh/__init__.py",
        r"(?s)import importlib\.metadata as importlib_metadata(.*)"
        r'importlib_metadata\.version\("bokeh"\)(.*)del importlib_metadata',
        r'\1"<version>"\2',
    ),
    # The pages of Panel's own server, and of Bokeh's.
    ("panel/io/resources.py", r"(?m)^[A-Z_]+ = _env\.get_template\(.*\n", ""),
    ("bokeh/document/document.py", r"self\._template = FILE", "self._template = None"),
    # The colour of a widget that we do not use, which brings in all of Bokeh's widgets.
    ("panel/theme/native.py", r"Number: \{[^}]*\}", ""),
    # Bokeh imports NumPy to ask whether a value is NumPy's, which none is until it is imported.
    (
        "bokeh/core/property/bases.py",
        r"import numpy as np\s+if (isinstance\(new, np\.ndarray\) or .*):",
        r'if (np := __import__("sys").modules.get("numpy")) and (\1):',
    ),
    (
        "bokeh/core/serialization.py",
        r"elif (isinstance\(obj, np\.ndarray\))",
        r'elif "numpy" in sys.modules and \1',
    ),
    ("bokeh/core/property/primitive.py", r"\(bool, np\.bool_\)", "(bool,)"),
    # Panel does so for a type's alias.
    ("panel/reactive.py", r"(?m)^    TDataColumn: t\.TypeAlias = .*\n", ""),
    # And Bokeh to make constants, which can be names, or be made where they are used.
    ("bokeh/util/serialization.py", r"(?m)^    np\.dtype\(np\.([a-z0-9]+)_?\),", r'    "\1",'),
    ("bokeh/util/serialization.py", r"(array\.dtype) not in BINARY", r"str(\1) not in BINARY"),
    ("bokeh/util/serialization.py", r"(?m)^NP_(EPOCH|MS_DELTA) = .*\n", ""),
    ("bokeh/util/serialization.py", r"NP_EPOCH", 'np.datetime64(0, "ms")'),
    ("bokeh/util/serialization.py", r"NP_MS_DELTA", 'np.timedelta64(1, "ms")'),
)


def trimmed(source: bytes, name: str) -> bytes:
    """The file as the browser gets it. An upgrade that outdates a trim stops the build."""
    for pattern, rest in (trim for file, *trim in _TRIMS if file == name):
        if "<version>" in rest:
            rest = rest.replace("<version>", version(name.partition("/")[0]))
        text, count = re.subn(pattern, rest, source.decode())
        if not count:
            raise ValueError(
                f"{name} has changed: mend or remove its entry in app/runtime/compiler/trims.py"
            )
        source = text.encode()
    return source
