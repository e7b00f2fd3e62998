#!/usr/bin/env python3
"""Print the input of one bundled problem, enlarged. The same arguments always give the same bytes."""

import argparse
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]

Lines = list[str]
Cell = tuple[int, int]


# These enlarge the `cases.txt` of a workload.


def counted(times: int) -> Callable[[Lines], Lines]:
    return lambda lines: [str(int(lines[0]) * times), *lines[1:] * times]


def until_end(times: int) -> Callable[[Lines], Lines]:
    return lambda lines: lines * times


def set_apart(times: int) -> Callable[[Lines], Lines]:
    return lambda lines: ([*lines, ""] * times)[:-1]


def terminated(times: int) -> Callable[[Lines], Lines]:
    return lambda lines: [*lines[:-1] * times, lines[-1]]


def reindeer_maze(lines: Lines) -> Lines:
    """The maze's inside tiled 5 by 5, from the bottom left corner to the top right."""
    inside = [list(row[1:-1].replace("S", ".").replace("E", ".") * 5) for row in lines[1:-1] * 5]
    inside[-1][0], inside[0][-1] = "S", "E"
    return walled(inside)


ENLARGED = {
    "bomb-reset": counted(200),
    "falling-statues": set_apart(150),
    "garden-steps": set_apart(10),
    "guard-rescue": until_end(15),
    "ice-slide": counted(40),
    "minotaur": counted(80),
    "portal-maze": until_end(15),
    "reindeer-maze": reindeer_maze,
    "rolling-block": terminated(8),
    "small-keys": set_apart(200),
    "small-stones": counted(200),
    "tilt-marbles": until_end(80),
    "turning-stairs": until_end(80),
    "wall-breaker": counted(40),
    "water-jugs": until_end(150),
}


# These draw a whole input.


def spaced(*values: object) -> str:
    return " ".join(map(str, values))


def drawn(dice: random.Random, rows: int, cols: int, alphabet: str) -> list[list[str]]:
    return [dice.choices(alphabet, k=cols) for _ in range(rows)]


def joined(grid: list[list[str]]) -> Lines:
    return ["".join(row) for row in grid]


def walled(grid: list[list[str]]) -> Lines:
    edge = "#" * (len(grid[0]) + 2)
    return [edge, *(f"#{row}#" for row in joined(grid)), edge]


def distinct_cells(dice: random.Random, rows: int, cols: int, count: int) -> list[Cell]:
    return [divmod(number, cols) for number in dice.sample(range(rows * cols), count)]


def scatter(dice: random.Random, grid: list[list[str]], marks: str) -> None:
    for mark, (row, col) in zip(marks, distinct_cells(dice, len(grid), len(grid[0]), len(marks))):
        grid[row][col] = mark


def crossing_the_road(dice: random.Random) -> Iterator[str]:
    yield "3000"
    for _ in range(3000):
        rows, cols = dice.randint(1, 14), dice.randint(1, 14)
        yield spaced(rows, cols)
        for _ in range(rows):
            yield spaced(*(dice.randint(1, most) for _ in range(cols) for most in (10**7, 10**7, 10**8)))


def dragon_maze(dice: random.Random) -> Iterator[str]:
    yield "900"
    for _ in range(900):
        rows, cols = dice.randint(30, 100), dice.randint(30, 100)
        grid = [[-1 if dice.random() < 0.2 else dice.randint(1, 10000) for _ in range(cols)] for _ in range(rows)]
        entrance, way_out = distinct_cells(dice, rows, cols, 2)
        for row, col in (entrance, way_out):
            grid[row][col] = 1
        yield from (spaced(rows, cols), spaced(*entrance, *way_out))
        yield from (spaced(*row) for row in grid)


def falling_tide(dice: random.Random) -> Iterator[str]:
    yield "2000"
    for _ in range(2000):
        rows, cols = dice.randint(1, 50), dice.randint(1, 50)
        yield spaced(dice.randint(1, 10000), rows, cols)
        for low, high in ((5050, 10000), (1, 5000)):
            yield from (spaced(*(dice.randint(low, high) for _ in range(cols))) for _ in range(rows))


def fifteen_puzzle(dice: random.Random) -> Iterator[str]:
    """Boards that are 60 slides from the goal, none of which undoes the last."""
    for number in range(1, 21):
        board, gap, before = list(range(16)), 0, -1
        for _ in range(60):
            beside = [(gap // 4 + down, gap % 4 + right) for down, right in STEPS]
            to = dice.choice([4 * r + c for r, c in beside if 0 <= r < 4 and 0 <= c < 4 and 4 * r + c != before])
            board[gap], board[to], before, gap = board[to], 0, gap, to
        yield spaced(number, *board)


def hourly_roads(dice: random.Random) -> Iterator[str]:
    yield "30"
    for _ in range(30):
        yield "500 2000 5000"
        for _ in range(2000):
            least = dice.randint(1, 49)
            yield spaced(*dice.sample(range(1, 501), 2))
            yield spaced(*(least + dice.randint(0, 1) for _ in range(24)))
        yield from (spaced(dice.randint(1, 500), dice.randint(0, 23)) for _ in range(5000))


def ice_cave_distances(dice: random.Random) -> Iterator[str]:
    cave = drawn(dice, 762, 945, "#." + "_" * 200)
    scatter(dice, cave, "M")
    yield from ("947 764", *walled(cave))


def microban_pushes(dice: random.Random) -> Iterator[str]:
    """Five boxes, pulled from their spots at random, so that they can be pushed back."""
    room = drawn(dice, 7, 7, "#" + " " * 7)
    floor = [(r, c) for r, row in enumerate(room) for c, mark in enumerate(row) if mark == " "]
    keeper, *spots = dice.sample(floor, 6)
    boxes = set(spots)
    for down, right in dice.choices(STEPS, k=3000):
        ahead, behind = (keeper[0] + down, keeper[1] + right), (keeper[0] - down, keeper[1] - right)
        if ahead in floor and ahead not in boxes:
            if behind in boxes and dice.random() < 0.5:
                boxes ^= {behind, keeper}
            keeper = ahead
    for cell in floor:
        room[cell[0]][cell[1]] = " .$*@+"[(cell in spots) + 2 * (cell in boxes) + 4 * (cell == keeper)]
    yield from walled(room)


def missed_arrows(dice: random.Random) -> Iterator[str]:
    yield from ("800 800 800 800", *joined(drawn(dice, 800, 800, "....^>v<")))


def octile_benchmarks(dice: random.Random) -> Iterator[str]:
    grid = drawn(dice, 512, 512, "@...")
    yield from ("type octile", "height 512", "width 512", "map", *joined(grid), "200")
    free = [(c, r) for r, row in enumerate(grid) for c, mark in enumerate(row) if mark == "."]
    yield from (spaced(*dice.choice(free), *dice.choice(free)) for _ in range(200))


def pizza_delivery(dice: random.Random) -> Iterator[str]:
    yield "100"
    for _ in range(100):
        side = dice.randint(4, 10)
        (row, col), *homes = distinct_cells(dice, side, side, dice.randint(6, 11))
        yield spaced(side, len(homes), 20, row + 1, col + 1)
        yield from (spaced(dice.choice("+-*/"), dice.randint(1, 4)) for _ in STEPS)
        yield from (spaced(r + 1, c + 1, dice.randint(1, 4)) for r, c in homes)


def spreading_ghosts(dice: random.Random) -> Iterator[str]:
    yield "6"
    for _ in range(6):
        grid = drawn(dice, 600, 600, "X....")
        scatter(dice, grid, "ZZMG")
        yield from ("600 600", *joined(grid))


DRAWN: dict[str, Callable[[random.Random], Iterator[str]]] = {
    "crossing-the-road": crossing_the_road,
    "dragon-maze": dragon_maze,
    "falling-tide": falling_tide,
    "fifteen-puzzle": fifteen_puzzle,
    "hourly-roads": hourly_roads,
    "ice-cave-distances": ice_cave_distances,
    "microban-pushes": microban_pushes,
    "missed-arrows": missed_arrows,
    "octile-benchmarks": octile_benchmarks,
    "pizza-delivery": pizza_delivery,
    "spreading-ghosts": spreading_ghosts,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=[*ENLARGED, *DRAWN])
    parser.add_argument("--seed", type=int, default=1, help="for the inputs that are drawn")
    options = parser.parse_args()
    if options.workload in DRAWN:
        lines = list(DRAWN[options.workload](random.Random(options.seed)))
    else:
        lines = ENLARGED[options.workload]((HERE / options.workload / "cases.txt").read_text().splitlines())
    sys.stdout.buffer.write("".join(line + "\n" for line in lines).encode())


if __name__ == "__main__":
    main()
