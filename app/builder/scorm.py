from pathlib import Path


def check_package_path(package: Path, site: Path) -> None:
    """Before the build."""


def write_package(site: Path, package: Path, title: str) -> None:
    """After the build."""
