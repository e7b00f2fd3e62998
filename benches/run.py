#!/usr/bin/env python3
"""Times the release build beside C++ baselines, the pathfinding crate and clingo.

A ratio is the other program's CPU time over ours: whole process, one thread, the median of interleaved runs.
Needs g++ and GNU time, and for the last row `pip install clingo`.
"""

import argparse
import importlib.util
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parent / "target" / "release"
SPECS = {
    "bone-6x6": "tempter-of-the-bone",
    "stones-batch": "vanishing-stones",
    "stones-huge": "vanishing-stones",
    "keys": "keys-and-doors",
    "blizzard": "blizzard-basin",
    "crucible": "crucible",
    "sokoban": "sokoban",
}
# A workload with no spec of its own has the bundled problem of its name, or this one.
PROBLEMS = {"small-keys": "keys-and-doors", "small-stones": "vanishing-stones"}
SUITES = ["catalog", "variants", "puzzles", "unseen", "games"]
HAS_PEER = {"stones-batch", "stones-huge", "keys", "crucible"}


def measure(command: list[str], source: Path) -> tuple[float, float, list[bytes]]:
    """CPU seconds, peak MiB, and the words printed."""
    with source.open("rb") as stdin:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = subprocess.run(["time", "-f", "%M", *command], stdin=stdin, capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, int(run.stderr.split()[-1]) / 1024, run.stdout.split()


def compare(name: str, rival: str, spec: str, other: list[str], source: Path, runs: int) -> float:
    """Prints a row, and gives its ratio."""
    ours = [str(RELEASE / "mazec"), "run", spec, "--threads", "1"]
    pairs = [(measure(other, source), measure(ours, source)) for _ in range(runs)]
    if any(theirs[2] != own[2] for theirs, own in pairs):
        sys.exit(f"{other[0]} and mazec disagree on {source.name}")
    ratio = statistics.median(theirs[0] / own[0] for theirs, own in pairs)
    print(f"{name:22} {rival} {ratio:.3g}x ({pairs[-1][1][1]:.0f} MiB against {pairs[-1][0][1]:.0f})", flush=True)
    return ratio


def compiled(source: Path, scratch: str) -> list[str]:
    program = f"{scratch}/baseline"
    subprocess.run(["g++", "-std=c++17", "-O2", "-o", program, source], check=True)
    return [program]


def generated(folder: Path, name: str, flags: list[str], scratch: str) -> Path:
    source = Path(scratch, f"{name}.in")
    source.write_bytes(subprocess.check_output([sys.executable, "-B", folder / "generate.py", name, *flags]))
    return source


def run_suite(suite: Path, seed: str, scratch: str) -> None:
    """A workload is a folder with its C++, and perhaps its spec and its input."""
    ratios = []
    for baseline in sorted(suite.glob("*/baseline.cpp")):
        name, own_spec, stored = baseline.parent.name, baseline.with_name("spec.maze"), baseline.with_name("input.txt")
        spec = str(own_spec) if own_spec.exists() else PROBLEMS.get(name, name)
        source = stored if stored.exists() else generated(suite, name, ["--seed", seed], scratch)
        ratios.append(compare(name, "C++", spec, compiled(baseline, scratch), source, 3))
    print(f"{suite.name}: geometric mean {statistics.geometric_mean(ratios):.3g}x, worst {min(ratios):.3g}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=" ".join([*SPECS, "bone-10x10", *SUITES]))
    parser.add_argument("--seed", default="1")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--peers", action="store_true", help="also time the pathfinding crate, once")
    options = parser.parse_args()
    peer = ["--example", "pathfinding_peer"] if options.peers else []
    subprocess.run(["cargo", "build", "--release", "--quiet", "--bins", *peer], cwd=HERE, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in (name for name in SPECS if name in (options.workloads or SPECS)):
            source = generated(HERE, name, ["--seed", options.seed, "--scale", options.scale], scratch)
            compare(name, "C++", SPECS[name], compiled(HERE / "baselines" / f"{name}.cpp", scratch), source, 5)
            if options.peers and name in HAS_PEER:
                compare(name, "pathfinding", SPECS[name], [str(RELEASE / "examples" / "pathfinding_peer"), name], source, 1)
        for suite in (suite for suite in SUITES if suite in (options.workloads or SUITES)):
            run_suite(HERE / suite, options.seed, scratch)
    if "bone-10x10" in (options.workloads or ["bone-10x10"]) and importlib.util.find_spec("clingo"):
        clingo = [sys.executable, str(HERE / "asp" / "bone.py")]
        compare("bone-10x10", "clingo", SPECS["bone-6x6"], clingo, HERE / "bone-10x10.in", 1)


if __name__ == "__main__":
    main()
