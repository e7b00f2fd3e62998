//! Random specs against a literal search that keeps all of `t`, and shares no code with the crate.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mazec::engine::{AStar, Bfs, Dfs, Dijkstra, IdaStar};
use mazec::{Budget, Limit, Options, Spec, Stop};

use crate::harness::{Desk, seeds};

type Cell = (i64, i64);
/// A rule as a spec writes it, and as a function of the time, the counter and the walker's row.
type Rule<T> = (&'static str, fn(i64, i64, i64) -> T);

const GATES: [Rule<bool>; 16] = [
    ("false", |_, _, _| false),
    ("t % 2 == 0", |t, _, _| t % 2 == 0),
    ("t % 3 == 1", |t, _, _| t % 3 == 1),
    ("t / 2 % 2 == 1", |t, _, _| t / 2 % 2 == 1),
    ("t >= 5", |t, _, _| t >= 5),
    ("t < 4", |t, _, _| t < 4),
    ("t > 3 and t % 2 == 1", |t, _, _| t > 3 && t % 2 == 1),
    ("abs(t - 4) % 3 == 0", |t, _, _| (t - 4).abs() % 3 == 0),
    ("(t + pos.row) % 3 != 0", |t, _, row| (t + row) % 3 != 0),
    ("t % (pos.row + 2) == 0", |t, _, row| t % (row + 2) == 0),
    ("min(t, 5) != 3 and not (t / 3 > 2)", |t, _, _| t.min(5) != 3 && t / 3 <= 2),
    ("t in {1, 2, 6}", |t, _, _| [1, 2, 6].contains(&t)),
    ("7 - 2 * t > -pos.row", |t, _, row| 7 - 2 * t > -row),
    ("n == 1", |_, n, _| n == 1),
    ("(t + n) % 2 == 0", |t, n, _| (t + n) % 2 == 0),
    ("t > 2 * n + pos.row", |t, n, row| t > 2 * n + row),
];
const AMOUNTS: [Rule<i64>; 6] = [
    ("1", |_, _, _| 1),
    ("2", |_, _, _| 2),
    ("1 + pos.row % 2", |_, _, row| 1 + row % 2),
    ("1 + t % 2", |t, _, _| 1 + t % 2),
    ("if t < 3 then 2 else 1", |t, _, _| if t < 3 { 2 } else { 1 }),
    ("pos.row % 2", |_, _, row| row % 2),
];
const MOVES: [(&str, &[Cell]); 4] = [
    ("orthogonal", &[(-1, 0), (0, -1), (0, 1), (1, 0)]),
    ("king", &[(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]),
    ("{right, down}", &[(0, 1), (1, 0)]),
    ("{(0, 2), left, (1, -1), up}", &[(-1, 0), (0, -1), (0, 2), (1, -1)]),
];
/// No state is first reached later than this on these tiny grids, whatever the rules.
const HORIZON: i64 = 150;

#[derive(Debug)]
struct Maze {
    grid: Vec<Vec<char>>,
    wraps: bool,
    moves: usize,
    waits: bool,
    gates: [usize; 2],
    takes: usize,
    costs: Option<usize>,
    has_counter: bool,
    no_revisits: bool,
    /// The time, and whether it is exact.
    arrival: Option<(i64, bool)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    time: i64,
    cell: Cell,
    counter: i64,
    trail: BTreeSet<Cell>,
}

impl Maze {
    fn random(dice: &mut Rng) -> Maze {
        let (rows, cols, has_counter) = (dice.usize(1..=3), dice.usize(2..=4), dice.u8(..3) == 0);
        let mut glyphs: Vec<char> =
            (0..rows * cols).map(|_| dice.choice(['.', '.', '.', 'a', 'a', 'b']).unwrap()).collect();
        (glyphs[0], glyphs[1]) = ('S', 'G');
        dice.shuffle(&mut glyphs);
        let no_revisits = dice.u8(..6) == 0 && rows * cols <= 9;
        // The last three gates read the counter, and only the first leaves the rules free of the time.
        let gates = if no_revisits && dice.bool() { 1 } else { GATES.len() - if has_counter { 0 } else { 3 } };
        Maze {
            grid: glyphs.chunks(cols).map(<[char]>::to_vec).collect(),
            wraps: dice.u8(..5) == 0,
            moves: dice.usize(..MOVES.len()) * dice.usize(..2),
            waits: dice.u8(..3) == 0 && !no_revisits,
            gates: [0; 2].map(|_| dice.usize(..gates)),
            takes: dice.usize(..AMOUNTS.len()) * dice.usize(..2),
            costs: (dice.u8(..4) == 0).then(|| dice.usize(..AMOUNTS.len())),
            has_counter,
            no_revisits,
            arrival: dice.bool().then(|| (dice.i64(0..12), dice.bool())),
        }
    }

    fn spec(&self, dice: &mut Rng) -> String {
        let line = |is_there: bool, text: &str| if is_there { format!("{text}\n") } else { String::new() };
        let rows: Vec<String> = self.grid.iter().map(String::from_iter).collect();
        let costs = self.costs.map_or(String::new(), |costs| format!("; costs {}", AMOUNTS[costs].0));
        let step = match (self.takes, self.costs) {
            (0, None) => format!("move {}", MOVES[self.moves].0),
            _ => format!(
                "move step(d in {}) {{ pos += d; takes {}{costs} }}",
                MOVES[self.moves].0, AMOUNTS[self.takes].0
            ),
        };
        [
            format!("grid \"\"\"\n{}\n\"\"\"\ntiles {{ floor '.', a 'a', b 'b', s 'S', g 'G' }}\nstart at s\ngoal g\n{step}\n", rows.join("\n")),
            format!("a passable when {}\navoid pos in b and not ({})\n", GATES[self.gates[0]].0, GATES[self.gates[1]].0),
            line(self.wraps, "grid wraps") + &line(self.waits, "move wait") + &line(self.no_revisits, "no revisits"),
            line(self.has_counter, "state n in 0..2 = 0\non floor { n = (n + 1) % 3 }") + &line(dice.u8(..4) == 0, "prune distance"),
            self.arrival.map_or(String::new(), |(time, is_exact)| format!("arrive {} {time}\n", if is_exact { "exactly at" } else { "by" })),
            self.questions().iter().map(|question| format!("output {question}\n")).collect(),
        ]
        .concat()
    }

    /// Counting needs a bound, and no cycle that takes no time.
    fn is_countable(&self) -> bool {
        self.no_revisits || self.arrival.is_some() && self.takes != 5
    }

    fn questions(&self) -> Vec<&'static str> {
        let mut questions = vec![
            "solvable",
            "least(t) else -1",
            "least(cost) else -1",
            "least(moves) else -1",
            "size(reached(pos))",
            "list(c in cells: least(t, goal: c) else -1)",
        ];
        questions.extend(["routes", "most(t) else -1"].into_iter().filter(|_| self.is_countable()));
        questions
    }

    fn glyph(&self, (row, col): Cell) -> char {
        self.grid[row as usize][col as usize]
    }

    /// Each next state, with the cost of the step.
    fn successors(&self, state: &State) -> Vec<(State, i64)> {
        let (rows, cols) = (self.grid.len() as i64, self.grid[0].len() as i64);
        let step = |offset: Option<Cell>| {
            let cell = offset.map_or(state.cell, |(down, across)| (state.cell.0 + down, state.cell.1 + across));
            let cell = if self.wraps { (cell.0.rem_euclid(rows), cell.1.rem_euclid(cols)) } else { cell };
            ((0..rows).contains(&cell.0) && (0..cols).contains(&cell.1)).then_some(())?;
            let amount = |rule: usize| offset.map_or(1, |_| AMOUNTS[rule].1(state.time, state.counter, cell.0));
            let mut next = State { time: state.time + amount(self.takes), cell, ..state.clone() };
            let is_open = |gate: usize, next: &State| GATES[self.gates[gate]].1(next.time, next.counter, cell.0);
            let is_repeat = self.no_revisits && cell != state.cell && !next.trail.insert(cell);
            (next.time <= self.arrival.map_or(HORIZON, |arrival| arrival.0)
                && !is_repeat
                && (self.glyph(cell) != 'a' || is_open(0, &next)))
            .then_some(())?;
            next.counter = (next.counter + i64::from(self.has_counter && self.glyph(cell) == '.')) % 3;
            (self.glyph(cell) != 'b' || is_open(1, &next)).then(|| (next, amount(self.costs.unwrap_or(self.takes))))
        };
        MOVES[self.moves].1.iter().copied().map(Some).chain(self.waits.then_some(None)).filter_map(step).collect()
    }

    fn is_in_time(&self, state: &State) -> bool {
        self.arrival.is_none_or(|(time, is_exact)| !is_exact || state.time == time)
    }

    /// The least cost and the fewest moves of each reachable state.
    fn explore(&self, start: &State, is_goal: &dyn Fn(&State) -> bool) -> BTreeMap<State, (i64, i64)> {
        let (mut best, mut pending) = (BTreeMap::from([(start.clone(), (0, 0))]), BTreeSet::from([start.clone()]));
        while let Some(state) = pending.pop_first() {
            for (next, cost) in if is_goal(&state) { vec![] } else { self.successors(&state) } {
                let (old, (spent, moves)) = (best.get(&next).copied().unwrap_or((i64::MAX, i64::MAX)), best[&state]);
                if spent + cost < old.0 || moves + 1 < old.1 {
                    best.insert(next.clone(), (old.0.min(spent + cost), old.1.min(moves + 1)));
                    pending.insert(next);
                }
            }
        }
        best
    }

    fn count(&self, state: &State, is_goal: &dyn Fn(&State) -> bool, known: &mut BTreeMap<State, u128>) -> u128 {
        if !is_goal(state) && !known.contains_key(state) {
            let count = self.successors(state).iter().map(|(next, _)| self.count(next, is_goal, known)).sum();
            known.insert(state.clone(), count);
        }
        known.get(state).copied().unwrap_or(1)
    }

    fn answers(&self) -> Vec<String> {
        let cells: Vec<Cell> = (0..self.grid.len() as i64)
            .flat_map(|row| (0..self.grid[0].len() as i64).map(move |col| (row, col)))
            .collect();
        let cell = *cells.iter().find(|&&cell| self.glyph(cell) == 'S').unwrap();
        let start = State { time: 0, cell, counter: 0, trail: self.no_revisits.then_some(cell).into_iter().collect() };
        let is_goal = |state: &State| self.glyph(state.cell) == 'G' && self.is_in_time(state);
        let (states, everywhere) = (self.explore(&start, &is_goal), self.explore(&start, &|_| false));
        let ends = || states.iter().filter(|(state, _)| is_goal(state));
        let text = |number: Option<i64>| number.unwrap_or(-1).to_string();
        let time_to = |&cell: &Cell| {
            text(everywhere.keys().find(|state| state.cell == cell && self.is_in_time(state)).map(|state| state.time))
        };
        let mut answers = vec![
            ends().next().is_some().to_string(),
            text(ends().map(|(state, _)| state.time).min()),
            text(ends().map(|(_, best)| best.0).min()),
            text(ends().map(|(_, best)| best.1).min()),
            states.keys().map(|state| state.cell).collect::<BTreeSet<_>>().len().to_string(),
            cells.iter().map(time_to).collect::<Vec<_>>().join(" "),
        ];
        if self.is_countable() {
            answers.extend([
                self.count(&start, &is_goal, &mut BTreeMap::new()).to_string(),
                text(ends().map(|(state, _)| state.time).max()),
            ]);
        }
        answers
    }
}

/// On a narrow torus a step can stay on its cell, and so go on for ever under `no revisits`.
fn random_maze(dice: &mut Rng) -> Maze {
    let maze = Maze::random(dice);
    Maze { wraps: maze.wraps && !(maze.no_revisits && (maze.grid.len() == 1 || maze.grid[0].len() == 2)), ..maze }
}

#[test]
fn every_engine_agrees_with_a_literal_search() {
    let mut backends = BTreeSet::new();
    for seed in seeds(1500) {
        let mut dice = Rng::with_seed(seed);
        let maze = random_maze(&mut dice);
        let (text, expected) = (maze.spec(&mut dice), maze.answers());
        let spec = Spec::load("random.maze", &text).unwrap_or_else(|errors| panic!("{text}\n{}", errors[0]));
        let plain = || Options::default().budget(Budget::default().states(2_000_000));
        let engines = [
            plain().engine(Bfs),
            plain().engine(Dfs),
            plain().engine(Dijkstra),
            plain().engine(AStar),
            plain().engine(IdaStar),
        ];
        for options in [&plain(), &engines[seed as usize % engines.len()]] {
            match spec.case("", options).unwrap().answer() {
                Ok(answer) => {
                    assert_eq!(answer.lines, expected, "seed {seed}, {:?}\n{text}", answer.stats);
                    backends.extend(answer.stats.backend.split('+').map(str::to_string));
                }
                Err(Stop::Limit(Limit::States)) if seed % 5 == 4 => {}
                Err(stop) => panic!("seed {seed}: {stop}\n{text}"),
            }
        }
        let route = spec.case("", &plain()).unwrap().best_route().unwrap();
        assert_eq!(
            route.map_or(-1, |route| route.steps.last().unwrap().cost.number()).to_string(),
            expected[2],
            "seed {seed}\n{text}"
        );
    }
    assert_eq!(backends, ["batch", "bitboard", "bitplane", "reference", "walk"].map(str::to_string).into());
}

#[test]
fn the_reference_and_each_named_engine_agree_with_a_literal_search() {
    for seed in 0..120 {
        let mut dice = Rng::with_seed(seed + (1 << 40));
        let maze = random_maze(&mut dice);
        let (desk, expected) = (Desk::new().with("spec.maze", maze.spec(&mut dice)), maze.answers().join("\n") + "\n");
        let engine = ["dfs", "dijkstra", "astar", "idastar"][seed as usize % 4];
        for flags in [&["--backend", "reference"][..], &["--engine", engine], &["--no-prune"]] {
            assert_eq!(
                desk.run(&[&["run", "spec.maze"], flags].concat(), "").ok(),
                expected,
                "seed {seed}, {flags:?}: {maze:?}"
            );
        }
    }
}
