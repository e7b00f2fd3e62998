//! How numbers are packed, and which memory a case takes over from the last, changes no answer.

use fastrand::Rng;

use crate::harness::{agreed, run_spec};

fn row(dice: &mut Rng, count: usize, numbers: std::ops::Range<i64>) -> String {
    (0..count).map(|_| dice.i64(numbers.clone()).to_string()).collect::<Vec<_>>().join(" ") + "\n"
}

/// Two tables a case, large enough for their rows to be bytes where their numbers allow that.
fn pairs_of_tables() -> String {
    let mut dice = Rng::with_seed(3);
    let mut input = String::new();
    for (first, second) in [(0..256, 0..9), (0..9, 250..260), (-2..9, 0..9), (0..70_000, 0..2), (0..4, 0..4)] {
        input += "66\n";
        for numbers in [first, second] {
            input.extend((0..66).map(|_| row(&mut dice, 66, numbers.clone())));
        }
    }
    input
}

#[test]
fn rows_of_bytes_are_lists_like_any_other() {
    let uses = [
        "a[i][j] + size(b[i])",
        "sum(x in a[i]: x * j)",
        "first(a[i]) - last(b[j])",
        "sort(a[i])[j]",
        "(a[i] + b[j])[i + j]",
        "sum(x in a[i][j..j + 3]: x)",
        "(if j % 3 == 0 then a[i] else b[i])[j]",
        "if j in b[i] then 1 else 0",
        "if b[i] == b[j] or a[i] < b[j] then i else 0",
        "size({a[i], b[j], b[i]})",
        "changed(a[i], j) + a[i][j]",
    ];
    let mut spec = "input { cases until end { read n; read a: n of n of int, b: n of n of int } }\n\
                    fn changed(xs, j) { var ys = xs; ys[j] = -1000; return ys[j] + ys[0] }\n\
                    state at in 0..n - 1 = 0\n\
                    move go(to in 0..n - 1) { costs abs(a[at][to]) + b[to][at]; at = to }\n\
                    goal when at == n - 1\noutput least(cost)\n"
        .to_string();
    spec.extend(uses.map(|each| format!("output sum(i in 0..n - 1, j in 0..n - 1: {each})\n")));
    assert_eq!(agreed(&spec, &pairs_of_tables()).lines().count(), 5 * (uses.len() + 1));
}

#[test]
fn lists_and_records_are_equal_however_they_were_read() {
    let spec = "input { read xs: 3 of int, ys: 3 of int, arcs: 3 of { a, b }, rest: 12 of int }\n\
                output xs == ys and xs == [1, 2, 300] and xs < [1, 3] and [1, 2] < xs\n\
                output size({xs, ys, [1, 2, 300]})\noutput {[1, 2, 300]: 7}[xs]\n\
                output size(set(arc in arcs: arc))\noutput index(arcs, arcs[2])\n\
                output index(xs, 300)\noutput xs + rest[0..1]\noutput reverse(xs)";
    let rest = "9 8 7 6 5 4 3 2 1 0 1 2\n";
    for input in ["1 2 300\n1 2 300\n4 5\n6 7\n6 7\n", "1  2 300\n1 2 300\n4 5\n6  7\n6 7\n"] {
        assert_eq!(agreed(spec, &format!("{input}{rest}")), "true\n1\n7\n2\n1\n2\n1 2 300 9 8\n300 2 1\n");
    }
}

#[test]
fn a_map_of_small_numbers_holds_none_and_takes_any_number_later() {
    let spec = "grid 60 by 60\nlet near = distance(from: (0, 0), through: set(c in cells where c.col != 5: c))\n\
                fn table(big) = map(c in cells where c.row != 1: if c.col == 2 then none else c.row * big - c.col)\n\
                let small = table(1)\nlet large = table(-1073741824)\n\
                fn changed(m) { var own = m; own[(0, 9)] = 5000000000; return own[(0, 9)] + own[(3, 1)] }\n\
                output [size(near), near[(0, 6)] else -1, changed(near), near[(0, 9)] else -1]\n\
                output [size(small), small[(0, 2)] else 7, small[(1, 0)] else 8, changed(small), large[(2, 0)]]\n\
                output sum(c in small: small[c] else 0) - sum(c in cells: near[c] else 0)";
    let output = agreed(spec, "");
    assert!(output.starts_with("300 -1 5000000004 -1\n3540 7 8 5000000002 -2147483648\n"), "{output}");
}

#[test]
fn a_case_has_no_tiles_of_the_one_before() {
    let spec = "input { cases until end { read R, C; read grid R by C } }\n\
                tiles { floor '.', wall '#', key 'a'..'c' 'x' }\n\
                output [size(cells), size(wall), size(key), size(floor)]";
    let (mut dice, mut input, mut expected) = (Rng::with_seed(5), String::new(), String::new());
    for _ in 0..300 {
        let (rows, cols) = (dice.usize(1..20), dice.choice([1, 4, 8, 16, 20]).unwrap());
        // A letter in the wrong case has the tiles found a second time.
        let glyphs = dice.choice(["..#ax", ".", "#", ".#Bc"]).unwrap();
        let cells: Vec<char> = (0..rows * cols).map(|_| dice.choice(Vec::from_iter(glyphs.chars())).unwrap()).collect();
        let count = |test: fn(&char) -> bool| cells.iter().filter(|cell| test(cell)).count();
        let [walls, keys, floors] = [count(|&c| c == '#'), count(char::is_ascii_alphabetic), count(|&c| c == '.')];
        input += &format!("{rows} {cols}\n");
        input.extend(cells.chunks(cols).map(|row| String::from_iter(row) + "\n"));
        expected += &format!("{} {walls} {keys} {floors}\n", rows * cols);
    }
    for threads in ["1", "2"] {
        assert_eq!(run_spec(spec, &input, &["--threads", threads]).ok(), expected);
    }
}

#[test]
fn runs_of_numbers_of_any_width_are_read_as_written() {
    let mut dice = Rng::with_seed(9);
    for numbers in [0..10, 0..120, 900..10_000, 9_900..10_100, -3..300, 0..1 << 40] {
        let line = row(&mut dice, 200, numbers);
        let spec = "input { read xs: 200 of int, rest: 200 of int }\noutput xs";
        assert_eq!(run_spec(spec, line.repeat(2), &[]).ok(), line);
    }
}

#[test]
fn records_of_numbers_are_read_as_written_at_any_width_and_spacing() {
    let mut dice = Rng::with_seed(5);
    for fields in ["a", "a, b", "a, b, c", "a, b, c, d, e"] {
        let (width, last) = (fields.split(',').count(), fields.chars().last().unwrap());
        let spec = format!(
            "input {{ cases until end {{ read M; read all: M of {{ {fields} }} }} }}\n\
             output M\noutput all when M > 0\noutput sum(r in all where r.a % 2 == 0: r.{last} % 1000)"
        );
        let (mut input, mut expected) = (String::new(), String::new());
        for (count, numbers) in [(3, 0..9), (0, 0..9), (5000, 0..300), (700, -9..9), (700, i64::MIN..i64::MAX)] {
            let records: Vec<Vec<i64>> =
                (0..count).map(|_| (0..width).map(|_| dice.i64(numbers.clone())).collect()).collect();
            input += &format!("{count}\n");
            expected += &format!("{count} ");
            for number in records.concat() {
                let gap = if dice.u8(..) < 4 { dice.choice(["  ", "\t", " \r\n"]) } else { dice.choice([" ", "\n"]) };
                input += &format!("{number}{}", gap.unwrap());
                expected += &format!("{number} ");
            }
            let even = records.iter().filter(|record| record[0] % 2 == 0);
            expected += &format!("{} ", even.map(|record| record[width - 1].rem_euclid(1000)).sum::<i64>());
        }
        assert!(agreed(&spec, &input).split_whitespace().eq(expected.split_whitespace()), "{fields}");
    }
}

#[test]
fn a_record_or_a_list_is_found_among_others_whatever_its_fields_hold() {
    let keys = ["g", "[g.x, g.y]", "[g.x, g.y][0..g.x % 2]", "[g.x, if g.y > 0 then g.y else none]", "[[g.x], [g.y]]"];
    let mut spec = "input { read N; read all: N of { x, y } }\n".to_string();
    for (number, key) in keys.iter().enumerate() {
        spec += &format!(
            "let known{number} = set(g in all where (g.x + g.y) % 3 == 0: {key})\n\
             output list(g in all: if {key} in known{number} then 1 else 0)\n"
        );
    }
    let found = agreed(&spec, &format!("3000\n{}", row(&mut Rng::with_seed(8), 6000, -20..20)));
    assert!(found.lines().all(|line| line.contains('1') && line.contains('0')), "{found}");
}

#[test]
fn roads_are_tried_in_their_order_however_far_apart_the_towns_are_numbered() {
    let spec = "input { read M; read roads: M of { from, to, name } }\nstate at in int = roads[0].from\n\
                move drive(r in roads) { require r.from == at; at = r.to; says r.name }\n\
                goal when at == roads[M - 1].to\noutput route";
    for (first, gap) in [(0i64, 1), (-700, 1), (5, 1 << 40)] {
        let town = |number: i64| first + gap * (number * 7 % 1009);
        let road = |name: i64| format!("{} {} {name}\n", town(name % 600), town(name % 600 + 1));
        let names: Vec<String> = (0..600).map(|name| name.to_string()).collect();
        let route = agreed(spec, &format!("1800\n{}", (0..1800).map(road).collect::<String>()));
        assert!(route.split_whitespace().eq(names.iter()), "{route}");
    }
}
