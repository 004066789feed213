"""Runs Python in Pyodide under Node, so that the build needs neither Panel nor Python 3.14."""

import json
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from app.runtime.archive import zip_bytes
from app.runtime.cache import cached, digest
from app.runtime.packages import node_modules, site_packages
from app.runtime.tools import run_tool

_HERE = Path(__file__).parent


def run_with_packages(
    purpose: str,
    module: str,
    job: Mapping[str, object],
    course_zip: Path,
    mounts: Mapping[str, Path],
) -> str:
    """Call `module.main(job)` with the packages that readers get, and some folders mounted."""
    compiled = compiled_packages()
    plan = {
        "stdlib": str(compiled / "stdlib.zip"),
        "archives": {"/packages": str(compiled / "packages.zip"), "/site": str(course_zip)},
        "mounts": {inside: str(outside) for inside, outside in mounts.items()},
    }
    return run_plan(purpose, {**plan, "module": module, "job": job})


def compiled_packages() -> Path:
    """A folder with stdlib.zip and packages.zip, as bytecode, and three lists of files."""
    modules = sorted(_HERE.glob("compiler/*.py"))
    compiler = zip_bytes({f"app/runtime/compiler/{m.name}": m.read_bytes() for m in modules})

    interpreter = (node_modules() / "pyodide/package.json").read_bytes()

    def compile_all(folder: Path) -> None:
        tool = folder / "tool.zip"
        tool.write_bytes(compiler)
        mounts = {"/out": str(folder), "/wheels": str(site_packages())}
        plan = {
            "archives": {"/tool": str(tool)},
            "mounts": mounts,
            "module": "app.runtime.compiler.bytecode",
        }
        with ThreadPoolExecutor() as pool:
            plans = [{**plan, "job": {"part": part}} for part in ("stdlib", "packages")]
            list(pool.map(lambda plan: run_plan("compile the browser's packages", plan), plans))

    return cached(
        "bytecode", digest(site_packages().name.encode(), interpreter, compiler), compile_all
    )


def run_plan(purpose: str, plan: Mapping[str, object]) -> str:
    """What a module prints. run_python.mjs says what a plan holds."""
    with tempfile.TemporaryDirectory() as scratch:
        plan_file = Path(scratch) / "plan.json"
        plan_file.write_text(json.dumps({**plan, "pyodide": str(node_modules() / "pyodide")}))
        return run_tool(purpose, "node", _HERE / "run_python.mjs", plan_file)
