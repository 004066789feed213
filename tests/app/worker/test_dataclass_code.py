"""A dataclass takes its methods from the file beside its module, if they are the same ones."""

from programs import python

MODULE = """from dataclasses import dataclass
@dataclass(frozen=True)
class Point:
    x: int
    {}
"""
NOTE = """
texts = dataclass_code.note()
import shapes
file = pathlib.Path(shapes.__file__).with_suffix(dataclass_code.SUFFIX)
file.write_bytes(dataclass_code.packed(texts[shapes.__file__]))
"""
REUSE = """
compiled = []
sys.addaudithook(lambda event, args: event == "compile" and compiled.append(args[1]))
dataclass_code.reuse()
import shapes
print("<string>" in compiled, shapes.Point(1), shapes.Point(1) == shapes.Point(1))
"""


def run(folder, field, program):
    (folder / "shapes.py").write_text(MODULE.format(field))
    start = "import pathlib, sys; from app.worker import dataclass_code"
    return python(
        f"{start}; sys.dont_write_bytecode = True; sys.path.append({str(folder)!r})\n{program}"
    )


def test_a_noted_class_compiles_nothing_and_any_other_is_compiled_as_usual(tmp_path):
    assert run(tmp_path, "y: int = 2", REUSE) == "True Point(x=1, y=2) True\n"
    run(tmp_path, "y: int = 2", NOTE)
    assert run(tmp_path, "y: int = 2", REUSE) == "False Point(x=1, y=2) True\n"
    assert run(tmp_path, "y: int = 3", REUSE) == "False Point(x=1, y=3) True\n"
    assert run(tmp_path, "z: int = 2", REUSE) == "True Point(x=1, z=2) True\n"
