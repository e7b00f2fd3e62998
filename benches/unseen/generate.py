"""Print the input of one problem of this suite: generate.py NAME --seed N [--small]."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from random import Random

Cell = tuple[int, int]
STEPS = ((-1, 0), (0, -1), (0, 1), (1, 0))


def words(items: Iterable[object]) -> str:
    return " ".join(map(str, items))


def lay_snake(rng: Random, side: int, length: int) -> list[Cell]:
    """Return a self-avoiding walk that starts near the bottom right corner."""
    snake: list[Cell] = []
    while len(snake) < length:
        if not snake:
            snake.append((side - rng.randint(1, 3), side - rng.randint(1, 3)))
        row, col = snake[-1]
        near = [(row + dr, col + dc) for dr, dc in STEPS]
        free = [c for c in near if min(c) >= 0 and max(c) < side and c not in snake]
        snake = [*snake, rng.choice(free)] if free else []
    return snake


def region(grid: list[list[str]], start: Cell) -> set[Cell]:
    """Return the cells of a square grid that are joined to start."""
    seen, stack = {start}, [start]
    while stack:
        row, col = stack.pop()
        for dr, dc in STEPS:
            r, c = cell = row + dr, col + dc
            inside = min(cell) >= 0 and max(cell) < len(grid)
            if inside and grid[r][c] != "#" and cell not in seen:
                seen.add(cell)
                stack.append(cell)
    return seen


def snake_burrow(rng: Random, small: bool) -> Iterator[str]:
    cases, side, length = (8, 8, 5) if small else (1000, 50, 9)
    yield str(cases)
    for _ in range(cases):
        grid = [rng.choices(".#", (80, 20), k=side) for _ in range(side)]
        snake = lay_snake(rng, side, length)
        for row, col in snake:
            grid[row][col] = "."
        # Keep the exit in the snake's region, or the baseline would not search.
        row, col = min(region(grid, snake[0]) - set(snake) or {(0, 0)}, key=sum)
        grid[row][col] = "E"
        yield words((side, side, length))
        yield from map("".join, grid)
        yield words(x for cell in snake for x in cell)


def electric_van(rng: Random, small: bool) -> Iterator[str]:
    towns, battery, reach = (40, 30, 5) if small else (7_000, 100, 30)
    yield words((towns, 5 * towns, battery))
    yield words(rng.randint(1, 20) if rng.random() < 0.4 else 0 for _ in range(towns))
    for src in range(towns):
        for _ in range(5):
            dst = min(towns - 1, max(0, src + rng.randint(-reach, reach)))
            minutes, drain = rng.randint(1, 60), rng.randint(1, 20)
            yield words((src, dst, minutes, drain, rng.randrange(60)))


def shutter_tower(rng: Random, small: bool) -> Iterator[str]:
    floors, side = (3, 12) if small else (10, 120)
    tower = [
        [rng.choices(".#234", (70, 12, 6, 6, 6), k=side) for _ in range(side)]
        for _ in range(floors)
    ]
    for floor in range(floors - 1):
        for _ in range(side // 2):
            row, col = rng.randrange(side), rng.randrange(side)
            tower[floor][row][col] = tower[floor + 1][row][col] = "H"
    tower[0][1][1] = "S"
    tower[-1][-2][-2] = "B"
    yield words((floors, side, side))
    for level in tower:
        yield from map("".join, level)
        yield ""


def flip_torus(rng: Random, small: bool) -> Iterator[str]:
    cases, rows, cols = (12, 3, 3) if small else (3, 4, 5)
    yield str(cases)
    for _ in range(cases):
        # Many patterns cannot be put out, so some cases search every state.
        count = 2 * rng.randint(2, 4)
        lit = set(rng.sample(range(rows * cols), count))
        yield words((rows, cols, rng.randrange(rows), rng.randrange(cols)))
        for row in range(rows):
            yield "".join(".*"[row * cols + col in lit] for col in range(cols))


def merge_tiles(rng: Random, small: bool) -> Iterator[str]:
    swipes = 6 if small else 11
    board = [1, 1, 2, 2, 3, 3, 4, 5] + [0] * 8
    rng.shuffle(board)
    yield str(swipes)
    for row in range(4):
        yield words(board[4 * row : 4 * row + 4])
    yield words(rng.choices((1, 2), (3, 1), k=swipes))


def bridge_and_torch(rng: Random, small: bool) -> Iterator[str]:
    people = 6 if small else 18
    yield words((people, 200))
    for _ in range(people):
        yield words((rng.randint(1, 1000), rng.randint(40, 130)))


def ferry_timetable(rng: Random, small: bool) -> Iterator[str]:
    ports, longest = (50, 1000) if small else (100_000, 10**10)
    yield words((ports, 4 * ports))
    for _ in range(4 * ports):
        src = rng.randint(1, ports)
        dst = max(1, min(ports, src + rng.randint(-200, 400)))
        begin = rng.randint(-100 * longest, 10 * longest)
        yield words((src, dst, begin, rng.randint(1, longest), rng.randint(1, longest)))


def pancakes(rng: Random, small: bool) -> Iterator[str]:
    cases, size = (3, 7) if small else (900, 18)
    yield str(cases)
    for _ in range(cases):
        yield words((size, *rng.sample(range(1, size + 1), size)))


def punctual_courier(rng: Random, small: bool) -> Iterator[str]:
    junctions, end = (6, 60) if small else (1000, 2500)
    yield words((junctions, 4 * junctions, end))
    for _ in range(4 * junctions):
        ends = rng.sample(range(1, junctions + 1), 2)
        yield words((*ends, rng.randint(1, rng.choice((3, 20)))))


def ski_descent(rng: Random, small: bool) -> Iterator[str]:
    places, boosts, reach = (30, 3, 4) if small else (50_000, 30, 50)
    yield words((places, 6 * places, boosts))
    for _ in range(6 * places):
        src = rng.randint(1, places - 1)
        dst = min(places, src + rng.randint(1, reach))
        yield words((src, dst, rng.randint(0, 1000)))


def even_walk_home(rng: Random, small: bool) -> Iterator[str]:
    towns, asked = (40, 10) if small else (200_000, 20_000)
    yield words((towns, 3 * towns, asked))
    for _ in range(3 * towns):
        yield words((rng.randint(1, towns), rng.randint(1, towns)))
    yield words(rng.randint(1, towns) for _ in range(asked))


def word_ladder(rng: Random, small: bool) -> Iterator[str]:
    count, length, letters = (30, 3, 4) if small else (100_000, 5, 16)
    yield words((count, length))
    for code in rng.sample(range(letters**length), count):
        digits = (code // letters**place % letters for place in range(length))
        yield "".join(chr(ord("a") + digit) for digit in digits)


PROBLEMS: dict[str, Callable[[Random, bool], Iterator[str]]] = {
    "bridge-and-torch": bridge_and_torch,
    "electric-van": electric_van,
    "even-walk-home": even_walk_home,
    "ferry-timetable": ferry_timetable,
    "flip-torus": flip_torus,
    "merge-tiles": merge_tiles,
    "pancakes": pancakes,
    "punctual-courier": punctual_courier,
    "shutter-tower": shutter_tower,
    "ski-descent": ski_descent,
    "snake-burrow": snake_burrow,
    "word-ladder": word_ladder,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PROBLEMS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--small", action="store_true", help="fit the reference back end"
    )
    args = parser.parse_args()
    print("\n".join(PROBLEMS[args.name](Random(args.seed), args.small)))


if __name__ == "__main__":
    main()
