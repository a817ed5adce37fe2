#!/usr/bin/env python3
"""Runs the shell commands of the README and the manual as they are written.

The commands run in a scratch copy of the checkout, in which `cargo xtask` and `dsgseg` are the programs
in target/release. They need the model hub, and the corpus mirror that is this script's argument.
Commands that take minutes, or need more than that, are only checked for mistakes in their arguments.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "docs/*.md", "crates/dsgseg/README.md", "crates/models/shipped/README.md"]

# These install programs, or need NLTK, a question set or the models of long runs.
SKIPPED = re.compile(r"^(pip install|cargo install|cp out/store)|(texttiling|context)\.py")
# These take minutes, or need the public addresses, libtorch, a GPU or Slurm.
NOT_RUN = re.compile(
    r"^cargo xtask reproduce($| (standin|timing|own-data|train-|shipped))"
    r"|^cargo xtask (bench|check-gpu|slurm|data (fetch|check))"
    r"|^dsgseg (bench|train wiki-standin)"
    r"|--backend tch"
)

PROGRAMS = f"""
set -o pipefail
export PATH="{ROOT}/target/release:$PATH"
cargo() {{
    case "$*" in
        "xtask "*) CARGO_MANIFEST_DIR="$PWD/xtask" "$@" ;;
        "run --release --bin dsgseg -- "*) dsgseg "${{@:6}}" ;;
        *) return 127 ;;
    esac
}}
"""


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page: Path) -> Iterator[str]:
    for block in blocks(page, "sh"):
        for line in re.sub(r"\\\n *", "", block).splitlines():
            command = re.sub(r"(^| +)# .*", "", line)
            # The one variable that the manual exports is the mirror, which is set for all commands.
            if command and not command.startswith("export DSGSEG_MIRROR="):
                yield command


def furnish(folder: Path) -> None:
    """Copies the checkout to `folder`, and adds the files that the manual takes the reader to have."""
    for name in ["docs", "experiments", "reference", "results"]:
        shutil.copytree(ROOT / name, folder / name)
    # The committed results stand in for those of the two long runs that other commands read.
    for name in ["own-data", "quick"]:
        shutil.copytree(ROOT / "results" / name, folder / "out" / name)
    for name, source in {
        "essay.txt": "docs/example.txt",
        "notes.md": "docs/markup.md",
        "episode.srt": "crates/dsgseg/tests/cases/talk.srt",
        "meeting.txt": "crates/dsgseg/tests/cases/teams-minutes.txt",
    }.items():
        shutil.copy(ROOT / source, folder / name)
    (folder / "no-dropout.toml").write_text(blocks(ROOT / "docs/experiments.md", "toml")[-1])
    (folder / "book").mkdir()
    for number, article in enumerate(sorted(ROOT.glob("datasets/sample/*/*")), start=1):
        markdown = re.sub(
            r"^={8},(\d),(.*)\.$",
            lambda heading: f"\n{'#' * int(heading[1])} {heading[2]}\n",
            article.read_text(),
            flags=re.MULTILINE,
        )
        (folder / f"book/chapter-{number}.md").write_text(markdown)


def main() -> int:
    mirror = str(Path(sys.argv[1]).resolve())
    environment = {**os.environ, "DSGSEG_MIRROR": mirror}
    environment.pop("DSGSEG_STORE", None)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        furnish(Path(scratch))
        for page in (page for pattern in PAGES for page in sorted(ROOT.glob(pattern))):
            for command in commands(page):
                if SKIPPED.search(command):
                    print(f"skipped  {command}")
                    continue
                outcome, line = "ran", command.replace(" DIR", ' "$DSGSEG_MIRROR"')
                if NOT_RUN.search(command):
                    # The arguments before `--help` are still checked.
                    outcome, line = "parsed", line.split(" -- ")[0] + " --help"
                ended = subprocess.run(
                    ["bash", "-c", PROGRAMS + line],
                    cwd=scratch,
                    env=environment,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    text=True,
                    check=False,
                )
                if ended.returncode != 0:
                    failures += 1
                    outcome = "FAILED"
                    print(f"{page.relative_to(ROOT)}:\n{ended.stderr[-2000:]}", file=sys.stderr)
                print(f"{outcome:8} {command}", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
