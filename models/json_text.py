"""JSON and TOML as they arrive: in any editor's encoding, or copied from a chat or a README."""

import json
import re


def plain_text(data: bytes | str) -> str:
    """The text with no byte-order mark and no code fence. Lines keep their numbers."""
    if isinstance(data, bytes):
        encoding = json.detect_encoding(data)
        try:
            data = data.decode(encoding)
        except UnicodeDecodeError:
            data = data.decode("cp1252" if encoding == "utf-8" else encoding, errors="replace")
    text = data.lstrip("\ufeff")
    if fence := re.match(r"(\s*)```+\w*", text):
        return fence[1] + text[fence.end() :].rstrip().rstrip("`")
    return text
