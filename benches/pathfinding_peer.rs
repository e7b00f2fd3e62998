//! Some of the workloads as a user of the `pathfinding` crate would write them: `pathfinding_peer WORKLOAD < input`.

use pathfinding::prelude::{bfs, dijkstra};

type Cell = (i32, i32);
const SIDES: [Cell; 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

fn main() {
    let (workload, input) = (std::env::args().nth(1).unwrap(), std::io::read_to_string(std::io::stdin()).unwrap());
    let mut words = input.split_whitespace().skip(usize::from(workload != "keys")).peekable();
    while words.peek().is_some() {
        let header: Vec<i32> =
            words.by_ref().take(if workload == "crucible" { 4 } else { 3 }).map(|word| word.parse().unwrap()).collect();
        let grid: Vec<&[u8]> = words.by_ref().take(header[0] as usize).map(str::as_bytes).collect();
        let at = |(row, col): Cell| grid.get(row as usize)?.get(col as usize).copied();
        let find = |glyph: u8| {
            (0..header[0])
                .flat_map(|row| (0..header[1]).map(move |col| (row, col)))
                .find(|&cell| at(cell) == Some(glyph))
                .unwrap()
        };
        let around = |(row, col): Cell| {
            SIDES
                .into_iter()
                .filter_map(move |(down, across)| Some(((row + down, col + across), at((row + down, col + across))?)))
        };
        if workload == "crucible" {
            let runs = |&((row, col), is_vertical): &(Cell, bool)| {
                let mut next = Vec::new();
                for (down, across) in
                    SIDES.into_iter().filter(|side| (side.0 != 0) != is_vertical || (row, col) == (0, 0))
                {
                    let mut cost = 0;
                    for (length, cell) in
                        (1..=header[3]).map(|length| (length, (row + down * length, col + across * length)))
                    {
                        let Some(digit) = at(cell) else { break };
                        cost += i32::from(digit - b'0');
                        next.extend((length >= header[2]).then_some(((cell, down != 0), cost)));
                    }
                }
                next
            };
            println!(
                "{}",
                dijkstra(&((0, 0), false), runs, |state| state.0 == (header[0] - 1, header[1] - 1))
                    .map_or(-1, |found| found.1)
            );
        } else if workload == "keys" {
            let steps = |&(cell, keys): &(Cell, u16)| {
                around(cell).filter_map(move |(next, glyph)| match glyph {
                    b'a'..=b'j' => Some((next, keys | 1 << (glyph - b'a'))),
                    b'A'..=b'J' => (keys >> (glyph - b'A') & 1 == 1).then_some((next, keys)),
                    _ => (glyph != b'*').then_some((next, keys)),
                })
            };
            println!(
                "{}",
                bfs(&(find(b'@'), 0), steps, |state| at(state.0) == Some(b'^'))
                    .map_or(-1, |route| route.len() as i64 - 1)
            );
        } else {
            let period = header[2];
            let steps = |&(cell, phase): &(Cell, i32)| {
                around(cell)
                    .filter(move |&(_, glyph)| glyph != b'#' || phase + 1 == period)
                    .map(move |(next, _)| (next, (phase + 1) % period))
            };
            let route = bfs(&(find(b'Y'), 0), steps, |state| at(state.0) == Some(b'G'));
            println!(
                "{}",
                route.map_or("Please give me another chance!".to_string(), |route| (route.len() - 1).to_string())
            );
        }
    }
}
