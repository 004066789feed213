"""Finds Firefox for the tests. Run as a script, it installs Debian's if need be and if it may."""

import shutil

from scripts.chromium import apt_install


def find_firefox() -> str | None:
    """The Firefox on PATH."""
    return shutil.which("firefox-esr") or shutil.which("firefox")


if __name__ == "__main__" and not find_firefox():
    apt_install("--no-install-recommends", "firefox-esr")
