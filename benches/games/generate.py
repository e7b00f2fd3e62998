"""Print the input of one problem of this suite: generate.py NAME --seed N [--small]."""

import argparse
from collections.abc import Callable, Iterator
from random import Random


def pursuit(rng: Random, small: bool) -> Iterator[str]:
    """At full size, each case has about a million states: two cells, and whose turn it is."""
    cases, side = (20, 7) if small else (10, 30)
    for _ in range(cases):
        grid = [rng.choices(".#:", (78, 15, 7), k=side) for _ in range(side)]
        middle = side // 2
        for row in range(middle - 2, middle + 3):
            grid[row][middle - 2 : middle + 3] = "....."
        grid[middle][middle - 2] = "W"
        grid[middle + rng.randint(-2, 2)][middle + 2] = "C"
        for row, col in rng.sample([(0, 0), (0, side - 1), (side - 1, 0), (side - 1, side - 1), (0, middle)], 3):
            grid[row][col] = "E"
        yield f"{side} {side}"
        yield from map("".join, grid)


PROBLEMS: dict[str, Callable[[Random, bool], Iterator[str]]] = {
    "pursuit": pursuit,
    "pursuit-by-undoing": pursuit,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PROBLEMS)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--small", action="store_true")
    args = parser.parse_args()
    print("\n".join(PROBLEMS[args.name](Random(args.seed), args.small)))


if __name__ == "__main__":
    main()
