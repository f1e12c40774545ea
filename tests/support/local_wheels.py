"""Fills a folder with wheels, so that installers need no registry: python3 local_wheels.py FOLDER.

They are pytest and what it needs, packed from this machine's copies, and a package `two`.
As a module, this file is also the build backend of the tests' project.
"""
import sys
import zipfile
from importlib import import_module, metadata
from pathlib import Path


def write_wheel(folder, name, version, files, requires=()):
    stem = f"{name}-{version}"
    about = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    about += [f"Requires-Dist: {need}" for need in requires]
    record = f"{stem}.dist-info/RECORD"
    files = {
        **files,
        f"{stem}.dist-info/METADATA": "\n".join(about) + "\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    wheel = Path(folder, f"{stem}-py3-none-any.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return wheel.name


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    return write_wheel(wheel_directory, "calc", "1.2.3", {"calc.pth": str(Path.cwd())}, ["two"])


build_wheel = build_editable


def files_of_pytest():
    """One wheel holds it all, since a distribution's packages may not list their files."""
    names = ["pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "attr"]
    names += ["exceptiongroup", "tomli", "typing_extensions"]
    files = {}
    for name in names:
        try:
            module = Path(import_module(name).__file__)
        except ImportError:
            continue
        own = module.parent if module.stem == "__init__" else module
        for path in own.rglob("*.py") if own.is_dir() else [own]:
            files[str(path.relative_to(own.parent))] = path.read_bytes()
    return files


if __name__ == "__main__":
    write_wheel(sys.argv[1], "pytest", metadata.version("pytest"), files_of_pytest())
    write_wheel(sys.argv[1], "two", "1.0", {"two.py": "TWO = 2\n"})
