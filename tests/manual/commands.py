"""Runs the `sh` blocks of the README and the manual: each page in a scratch folder of its own.

Usage: commands.py SOURCE_ROOT BUILD_ROOT [PAGE...]. It speaks TAP.
"""
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs

BLOCK = re.compile(r"^```sh\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PATIENCE = 300  # seconds for a page


def run_page(blocks: list[str], folder: Path) -> bool:
    result = subprocess.run(
        ["timeout", str(PATIENCE), "bash", "-euxo", "pipefail", "-c", "".join(blocks)],
        cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        text=True, errors="replace")
    if result.returncode != 0:
        for line in result.stdout.splitlines()[-30:]:
            print("#", line)
    return result.returncode == 0


def main() -> int:
    source, build = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    paths = [source / name for name in sys.argv[3:]] or [
        *source.glob("README.md"), *sorted(source.glob("docs/*.md"))]
    pages = {path: blocks for path in paths if (blocks := BLOCK.findall(path.read_text()))}
    failures = 0

    print(f"1..{len(pages)}")
    with tempfile.TemporaryDirectory(prefix="clstitch-manual-") as scratch:
        given = Path(scratch, "given")
        given.mkdir()
        inputs.make(given)
        (given / "build").symlink_to(build)
        for name in ("pipelines", "tools"):
            (given / name).symlink_to(source / name)

        for number, (path, blocks) in enumerate(pages.items(), 1):
            folder = shutil.copytree(given, Path(scratch, path.stem), symlinks=True)
            passed = run_page(blocks, folder)
            failures += not passed
            print("ok" if passed else "not ok", number, "-", path.relative_to(source), flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
