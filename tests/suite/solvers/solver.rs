//! Hand-written solvers for `mazec stress` to catch: `solver PROBLEM FAULT`. The fault `none` gives a correct one.

use std::collections::{HashSet, VecDeque};
use std::io::Read;

type Cell = (usize, usize);

struct Grid(Vec<Vec<u8>>);

impl Grid {
    fn at(&self, (row, col): Cell) -> u8 {
        self.0[row][col]
    }

    fn find(&self, glyph: u8) -> Cell {
        self.0
            .iter()
            .enumerate()
            .find_map(|(row, line)| Some((row, line.iter().position(|&own| own == glyph)?)))
            .unwrap()
    }

    fn around(&self, (row, col): Cell) -> Vec<Cell> {
        let near = [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)];
        near.into_iter().filter(|&(row, col)| row < self.0.len() && col < self.0[0].len()).collect()
    }
}

/// Breadth-first search. `step` gives the extra state after a move, and `key` what the visited set remembers of it.
fn fewest(
    grid: &Grid,
    start: Cell,
    extra: i64,
    goal: Cell,
    waits: bool,
    step: impl Fn(Cell, i64, i64) -> Option<i64>,
    key: impl Fn(i64) -> i64,
) -> Option<i64> {
    let (mut queue, mut seen) = (VecDeque::from([(start, extra, 0)]), HashSet::from([(start, key(extra))]));
    while let Some((cell, extra, time)) = queue.pop_front() {
        if cell == goal {
            return Some(time);
        }
        for next in grid.around(cell).into_iter().chain(waits.then_some(cell)) {
            queue.extend(
                step(next, extra, time)
                    .filter(|&extra| seen.insert((next, key(extra))))
                    .map(|extra| (next, extra, time + 1)),
            );
        }
    }
    None
}

fn bone(grid: &Grid, trail: &mut Vec<Cell>, left: i64, fault: &str, failed: &mut HashSet<(Cell, i64)>) -> bool {
    let (here, door) = (trail[trail.len() - 1], grid.find(b'D'));
    let spare = left - (here.0.abs_diff(door.0) + here.1.abs_diff(door.1)) as i64;
    if here == door || spare < 0 || fault != "within" && spare % 2 == 1 || failed.contains(&(here, left)) {
        return here == door && (left == 0 || fault == "within");
    }
    for next in grid.around(here) {
        if grid.at(next) != b'X' && !trail.contains(&next) {
            trail.push(next);
            if bone(grid, trail, left - 1, fault, failed) {
                return true;
            }
            trail.pop();
        }
    }
    failed.extend((fault == "memo").then_some((here, left)));
    false
}

/// A king's way from corner to corner, without the move whose number is the fault.
fn king(grid: &Grid, fault: &str) -> String {
    let moves = [(1, 1), (1, 0), (1, -1), (0, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1)];
    let goal = (grid.0.len() - 1, grid.0[0].len() - 1);
    let (mut queue, mut seen) = (VecDeque::from([vec![(0usize, 0usize)]]), HashSet::from([(0, 0)]));
    while let Some(route) = queue.pop_front() {
        let (row, col) = route[route.len() - 1];
        if (row, col) == goal {
            return route.iter().map(|cell| format!("{cell:?} ")).collect();
        }
        for (_, &(down, right)) in moves.iter().enumerate().filter(|(number, _)| number.to_string() != fault) {
            let next = (row.wrapping_add_signed(down), col.wrapping_add_signed(right));
            if next.0 <= goal.0 && next.1 <= goal.1 && grid.at(next) == b'.' && seen.insert(next) {
                queue.push_back([&route[..], &[next]].concat());
            }
        }
    }
    "none".to_string()
}

fn misbehave(fault: &str, input: &str) {
    match fault {
        "crash" if input.contains('#') => std::process::exit(7),
        "hang" => std::thread::sleep(std::time::Duration::from_secs(60)),
        "orphan" => {
            let mut child = std::process::Command::new(std::env::current_exe().unwrap());
            drop(child.args(["", "hang"]).stdin(std::process::Stdio::null()).spawn());
        }
        "flood" => loop {
            println!("{}", "y".repeat(4000))
        },
        _ => {}
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    #[cfg(target_os = "linux")]
    if arguments[1] == "adopt" {
        // It becomes the command that follows, which then adopts orphans as process 1 does.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid())).unwrap();
        let mut command = std::process::Command::new(&arguments[2]);
        panic!("{}", std::os::unix::process::CommandExt::exec(command.args(&arguments[3..])));
    }
    let (problem, fault, mut input) = (arguments[1].as_str(), arguments[2].as_str(), String::new());
    if fault != "deaf" {
        std::io::stdin().read_to_string(&mut input).unwrap();
    }
    misbehave(fault, &input);
    let mut words = input
        .split_whitespace()
        .skip(usize::from(matches!(problem, "vanishing-stones" | "wall-breaker" | "bomb-reset")))
        .peekable();
    let (forgets, mut was_found) = (|extra: i64| if fault == "forgets" { 0 } else { extra }, false);
    while words.peek().is_some_and(|word| *word != "0") {
        let header: Vec<i64> = words
            .by_ref()
            .take(if matches!(problem, "bomb-reset" | "turning-stairs" | "king") { 2 } else { 3 })
            .map(|word| word.parse().unwrap())
            .collect();
        let (rows, cols, k) = (header[0] as usize, header[1] as usize, header[header.len() - 1]);
        let words_a_row = if matches!(problem, "wall-breaker" | "bomb-reset") { cols } else { 1 };
        let grid = Grid((0..rows).map(|_| words.by_ref().take(words_a_row).flat_map(str::bytes).collect()).collect());
        let time = match problem {
            "king" => {
                println!("{}", king(&grid, fault));
                continue;
            }
            "tempter-of-the-bone" => {
                was_found = was_found && fault == "stale"
                    || bone(&grid, &mut vec![grid.find(b'S')], k, fault, &mut HashSet::new());
                println!("{}", if was_found { "YES" } else { "NO" });
                continue;
            }
            "vanishing-stones" => {
                let step = |cell, _, time: i64| {
                    (grid.at(cell) != b'#' || (time + i64::from(fault != "departure")) % k == 0)
                        .then_some((time + 1) % k)
                };
                let time = fewest(&grid, grid.find(b'Y'), 0, grid.find(b'G'), fault == "waits", step, forgets);
                println!("{}", time.map_or("Please give me another chance!".to_string(), |time| time.to_string()));
                continue;
            }
            "keys-and-doors" => {
                let step = |cell, keys: i64, _| match grid.at(cell) {
                    key @ b'a'..=b'j' => Some(keys | 1 << (key - b'a')),
                    door @ b'A'..=b'J' => (keys >> (door - b'A') & 1 == 1).then_some(keys),
                    other => (other != b'*').then_some(keys),
                };
                fewest(&grid, grid.find(b'@'), 0, grid.find(b'^'), false, step, forgets).filter(|&time| time < k)
            }
            "wall-breaker" => fewest(
                &grid,
                (0, 0),
                k,
                (rows - 1, cols - 1),
                false,
                |cell, left, _| Some(left - i64::from(grid.at(cell) == b'1')).filter(|&left| left >= 0),
                forgets,
            ),
            "bomb-reset" => {
                let step =
                    |cell, fuse: i64, _| {
                        (grid.at(cell) != b'0' && fuse > i64::from(fault != "late"))
                            .then_some(if grid.at(cell) == b'4' { 6 } else { fuse - 1 })
                    };
                fewest(&grid, grid.find(b'2'), 6, grid.find(b'3'), false, step, forgets)
            }
            // It treats a staircase as floor.
            _ => fewest(
                &grid,
                grid.find(b'S'),
                0,
                grid.find(b'T'),
                false,
                |cell, _, _| (grid.at(cell) != b'*').then_some(0),
                forgets,
            ),
        };
        println!("{}", time.unwrap_or(-1));
    }
}
