"""`firsttoken build` and `firsttoken serve`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from app.builder.drawing import CourseError
from app.builder.language import read_language
from app.builder.output import read_manifest
from app.builder.scorm import check_package_path, write_package
from app.builder.site import Plan, build_site
from app.course_file import load_course
from app.server import open_server
from lessons.own_course import Course
from models.errors import InputError
from models.profile import load_profile

_BUILD_EXAMPLES = """examples:
  firsttoken build
  firsttoken build --out public/llm-serving
  firsttoken build --profile my-gpu.json
  firsttoken build --course course.toml --scorm course.zip"""
_SERVE_EXAMPLES = """examples:
  firsttoken serve
  firsttoken serve --port 9000 --out public/llm-serving"""


def add_commands(subparsers: Any) -> None:
    """Mount both commands."""
    build = subparsers.add_parser(
        "build",
        help="build the static site",
        description="Build the static site. Needs Node; only the first build needs a network.",
        epilog=_BUILD_EXAMPLES,
    )
    build.add_argument("--profile", type=Path, metavar="FILE", help="use this profile's constants")
    build.add_argument(
        "--course", type=Path, metavar="FILE", help="a TOML file that picks and sets up lessons"
    )
    build.add_argument(
        "--scorm", type=Path, metavar="FILE.zip", help="also pack the site for SCORM 1.2"
    )
    build.add_argument("--language", metavar="DIR", help="use the translation in this folder")
    build.set_defaults(run=_build)

    serve = subparsers.add_parser(
        "serve",
        help="build the site if needed, and serve it",
        description="Build the site if it is missing or out of date, and serve it on 127.0.0.1.",
        epilog=_SERVE_EXAMPLES,
    )
    serve.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000")
    serve.set_defaults(run=_serve)

    for command in (build, serve):
        command.add_argument(
            "--out", type=Path, default=Path("dist"), metavar="DIR", help="the site (default: dist)"
        )


def _build(args: argparse.Namespace) -> int:
    plan = _plan(args)
    if args.scorm:
        check_package_path(args.scorm, args.out)
    try:
        build_site(args.out, plan, _report)
    except CourseError as error:
        raise InputError(f"{args.course.name}: {error}") from None
    print(f"Built the site in {args.out}")
    if args.scorm:
        write_package(args.out, args.scorm, plan.course.title or "First Token")
        print(f"Packed it for SCORM 1.2 in {args.scorm}")
    return 0


def _plan(args: argparse.Namespace) -> Plan:
    profile = load_profile(args.profile) if args.profile else None
    course, profile = load_course(args.course, profile) if args.course else (Course(), profile)
    language = read_language(args.language, _report) if args.language else {}
    return Plan(profile, course.lessons, language, course)


def _serve(args: argparse.Namespace) -> int:
    with open_server(args.out, args.port) as server:
        built = read_manifest(args.out)
        # A site built with other options is someone's work, and is served as it is.
        if built.get("shipped", True) and built.get("id") != Plan().id:
            build_site(args.out, Plan(), _report)
        print(f"Serving http://127.0.0.1:{server.server_port}/ (Ctrl-C stops)", flush=True)
        server.serve_forever()
    return 0


def _report(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
