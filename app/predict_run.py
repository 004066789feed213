"""Carries out `firsttoken predict`: reads the cases, asks the models and prints the answers."""

import argparse
import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from app.predict_summary import starting_stages, summary
from models.case import CASE_COLUMNS, read_case
from models.chat import Message, chat_ids, chat_spans
from models.cold_start import ready_s
from models.csv_dialect import column_name
from models.errors import InputError
from models.predict import RESULT_FIELDS, Prediction, predict
from models.profile import Profile, load_profile, shipped_profile
from models.server import Server
from models.table import MAX_TABLE_BYTES, Row, Table, read_table
from models.traffic import Traffic
from models.workloads import WORKLOADS

_COLUMNS = frozenset(CASE_COLUMNS + RESULT_FIELDS)
_CHATBOT = WORKLOADS["chatbot"]
_LIGHT_CHAT = {
    "input_tokens": str(_CHATBOT.input_tokens),
    "output_tokens": str(_CHATBOT.output_tokens),
    "load": "1",
}


def run(args: argparse.Namespace) -> int:
    """Print nothing until every case has an answer."""
    flags = {name: text for name in CASE_COLUMNS if (text := getattr(args, name)) is not None}
    if args.table is None and (missing := [f"--{n}" for n in ("model", "gpu") if n not in flags]):
        raise InputError(f"predict needs {' and '.join(missing)}, or a --table")
    profile = shipped_profile() if args.profile is None else load_profile(Path(args.profile))
    notes = []
    if args.prompt is not None:
        if "input_tokens" in flags:
            raise InputError("give --prompt or --input-tokens, not both")
        flags["input_tokens"] = str(_prompt_tokens(args.prompt))
        notes.append("The prompt was counted with Llama 3.1's tokenizer and chat template.")
    if args.table is None:
        _print_case(flags, profile, notes, as_json=args.json)
    else:
        _print_table(args.table, flags, profile, notes, as_json=args.json)
    return 0


def _print_case(flags: dict[str, str], profile: Profile, notes: list[str], as_json: bool) -> None:
    assumed = {name: text for name, text in _LIGHT_CHAT.items() if name not in flags}
    server, traffic = read_case(flags | assumed, profile.devices, models=profile.models)
    prediction = predict(server, traffic, profile)
    if as_json:
        print(_json(_record(server, traffic, prediction, profile)))
    else:
        notes = notes + _assumed_note(assumed) + _precision_note(server, profile)
        print(summary(server, traffic, prediction, profile, notes))


def _print_table(
    source: str, flags: dict[str, str], profile: Profile, notes: list[str], as_json: bool
) -> None:
    table = _open_table(source)
    table.require(*(name for name in ("model", "gpu") if name not in flags))
    given = {*flags, *table.columns}
    assumed = {name: text for name, text in _LIGHT_CHAT.items() if name not in given}
    defaults, folder = flags | assumed, None if source == "-" else Path(source).parent
    answers = []
    for row in table.rows:
        case = read_case(
            row, profile.devices, models=profile.models, defaults=defaults, folder=folder
        )
        answers.append((row, case, predict(*case, profile)))
    if as_json:
        records = [_others(table, row) | _record(*case, p, profile) for row, case, p in answers]
        text = _json(records) + "\n"
    else:
        text = table.to_csv({n: [getattr(p, n) for *_, p in answers] for n in RESULT_FIELDS})
    if replaced := [name for name in RESULT_FIELDS if name in table.columns]:
        notes = [*notes, f"Predictions replace the table's own {', '.join(replaced)}."]
    for note in notes + _assumed_note(assumed):
        print(f"firsttoken: {note}", file=sys.stderr)
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())  # UTF-8 in any locale, so that no cell is lost


def _open_table(source: str) -> Table:
    if source == "-":
        name, data = "standard input", sys.stdin.buffer.read(MAX_TABLE_BYTES + 1)
    elif Path(source).is_dir():
        raise InputError(f"{source} is a directory; give --table a CSV file")
    else:
        with Path(source).open("rb") as file:
            name, data = source, file.read(MAX_TABLE_BYTES + 1)
    return read_table(data, name, expect=_COLUMNS)


def _prompt_tokens(prompt: str) -> int:
    from app.runtime.packages import llama3_vocabulary
    from models.tokenizer import llama3_tokenizer

    tokenizer = llama3_tokenizer(llama3_vocabulary().read_bytes())
    return len(chat_ids(chat_spans([Message("user", prompt)]), tokenizer))


def _assumed_note(assumed: Mapping[str, str]) -> list[str]:
    if not assumed:
        return []
    values = ", ".join(f"{name}={text}" for name, text in assumed.items())
    return [f"Not given, so taken from the {_CHATBOT.name} workload at a light load: {values}."]


def _precision_note(server: Server, profile: Profile) -> list[str]:
    """The default is bf16, which a processor that was measured in fp32 may run far slower."""
    if server.gpu.id not in profile.device_steps:
        return []
    points = profile.points + profile.step_points
    measured = {(p.weights, p.kv) for p in points if p.gpu == server.gpu.id and p.role == "fitted"}
    if not measured or server.weights in {weights for weights, _ in measured}:
        return []
    flags = " or ".join(f"--weights {weights} --kv {kv}" for weights, kv in sorted(measured))
    return [f"This device was measured only with {flags}."]


def _others(table: Table, row: Row) -> dict[str, object]:
    """The cells that are neither inputs nor results, under their own headings."""
    cells = zip(table.header, row.cells, strict=True)
    return {h: cell for h, cell in cells if column_name(h, _COLUMNS) not in _COLUMNS}


def _record(
    server: Server, traffic: Traffic, prediction: Prediction, profile: Profile
) -> dict[str, object]:
    steady = prediction.steady
    stages = starting_stages(server, profile) if prediction.kv_tokens else ()
    return {
        **vars(server),
        "model": server.model.id,
        "gpu": server.gpu.id,
        **asdict(traffic),
        **prediction.results(),
        "reason": prediction.reason,
        "limit": steady.capacity.limit if steady else None,
        "capacity_requests_per_s": steady.capacity.requests_per_s if steady else None,
        "queue_growth_per_s": steady.queue_growth_per_s if steady else None,
        "cold_start_s": ready_s(stages) if stages else None,
        "cold_start_stages": [
            {"name": stage.name, "seconds": stage.seconds, "grade": stage.grade} for stage in stages
        ],
    }


def _json(value: object) -> str:
    return json.dumps(value, indent=2, allow_nan=False)
