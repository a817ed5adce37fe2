#!/usr/bin/env python3
"""Refuses file names that Windows cannot check out, and modules that import each other in a circle.

A module and its own submodules count as one, and tests are left out.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
RESERVED = re.compile(
    r'(^|/)(con|prn|aux|nul|com\d|lpt\d) *(\.[^/]*)?(/|$)|[<>:"\\|?*\x00-\x1f]|[. ](/|$)',
    re.IGNORECASE,
)

Module = tuple[str, ...]


def unportable_names() -> Iterator[str]:
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    seen: dict[str, str] = {}
    for name in listing.split("\0")[:-1]:
        if RESERVED.search(name):
            yield f"{name}: Windows does not allow this name"
        if seen.setdefault(name.lower(), name) != name:
            yield f"{name}: differs from {seen[name.lower()]} only in case"


def expand(tree: str) -> list[str]:
    """The paths in a `use` tree: `a::{b, c}` gives `a::b` and `a::c`."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        paths = ",".join(group[1] + item.strip() for item in group[2].split(",") if item.strip())
        tree = tree[: group.start()] + paths + tree[group.end() :]
    return [path.split(" as ")[0].strip() for path in tree.split(",")]


def read_modules(source: Path) -> dict[Module, str]:
    """Each module's code, without comments and tests."""
    modules = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if "tests" not in parts:
            code = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", file.read_text())[0]
            name = parts[:-1] if parts[-1] in ("lib", "main", "mod") else parts
            modules[name] = re.sub(r"//.*", "", code)
    return modules


def circles(source: Path) -> Iterator[str]:
    modules = read_modules(source)

    def imports(module: Module) -> Iterator[Module]:
        """The crate's own items that a module names, as paths from the crate's root."""
        code = modules[module]
        paths = [path for tree in re.findall(r"\buse ([^;]+);", code) for path in expand(tree)]
        for path in paths + re.findall(r"\b(?:crate|super)(?:::\w+)+", code):
            first, *rest = path.split("::")
            starts = {"crate": (), "super": module[:-1], "self": module}
            if first in starts or (*module, first) in modules:
                yield (*starts.get(first, (*module, first)), *rest)

    def home(path: Module) -> Module:
        """The module that defines an item, found by following re-exports."""
        module = max((path[:end] for end in range(len(path) + 1) if path[:end] in modules), key=len)
        item = path[len(module) : len(module) + 1]
        for other in imports(module):
            if other[-1:] == item and other[:-1] != module and other[: len(module)] == module:
                return home(other)
        return module

    graph: dict[Module, set[Module]] = defaultdict(set)
    for module in modules:
        for target in map(home, imports(module)):
            for depth, (own, other) in enumerate(zip(module, target, strict=False), start=1):
                if own != other:
                    graph[module[:depth]].add(target[:depth])
                    break
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            circle: list[Module] = error.args[1][::-1]
            yield f"{source.relative_to(ROOT)}: " + " -> ".join(map("::".join, circle))
            graph[circle[0]].remove(circle[1])


def main() -> None:
    faults = list(unportable_names())
    for source in [*sorted(ROOT.glob("crates/*/src")), ROOT / "xtask/src"]:
        faults += circles(source)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
