//! `most` and counts of routes, in whatever order the states are found.

use fastrand::Rng;
use num_bigint::BigUint;

use crate::harness::{agreed, run_spec};

const RULES: &str = "input { read n, m, links: m of { from, to, length } }\nstate at in 0..n - 1 = 0\n\
                     move go(link in links where link.from == at) { at = link.to; costs link.length }\n\
                     goal when at == n - 1\n";

fn input(nodes: usize, links: &[[usize; 3]]) -> String {
    let lines: String = links.iter().map(|[from, to, length]| format!("{from} {to} {length}\n")).collect();
    format!("{nodes} {}\n{lines}", links.len())
}

/// Each leads to a higher node, and they are in the order of their sources.
fn rising_links(nodes: usize, dice: &mut Rng) -> Vec<[usize; 3]> {
    let sources = (0..nodes - 1).flat_map(|from| [from; 3]);
    sources.map(|from| [from, dice.usize(from + 1..nodes.min(from + 6)), dice.usize(..9)]).collect()
}

#[test]
fn routes_of_unequal_lengths_are_counted_and_measured_with_or_without_a_cycle_beside_them() {
    let mut dice = Rng::with_seed(4);
    for nodes in [2, 9, 60, 900] {
        let mut links = rising_links(nodes, &mut dice);
        let (mut counts, mut longest) = (vec![BigUint::ZERO; nodes], vec![None; nodes]);
        (counts[0], longest[0]) = (1u8.into(), Some(0));
        for &[from, to, length] in &links {
            counts[to] = &counts[to] + &counts[from];
            longest[to] = longest[to].max(longest[from].map(|so_far| so_far + length));
        }
        let (count, longest) = (&counts[nodes - 1], longest[nodes - 1].unwrap());
        let expected = format!("{count}\n{}\n{longest}\n", count % 1009u32);
        let spec = format!("{RULES}output routes\noutput routes % 1009\noutput most(cost)");
        assert_eq!(agreed(&spec, &input(nodes, &links)), expected);
        links.extend([[0, nodes, 1], [nodes, nodes + 1, 1], [nodes + 1, nodes, 1]]);
        assert_eq!(agreed(&spec.replace("0..n - 1", "0..n + 1"), &input(nodes, &links)), expected);
    }
}

#[test]
fn a_cost_that_overflows_matters_only_on_a_route() {
    let (spec, huge) = (format!("{RULES}output most(cost) else -1"), i64::MAX as usize);
    assert_eq!(agreed(&spec, &input(4, &[[0, 1, huge], [1, 2, huge], [0, 3, 5]])), "5\n");
    assert_eq!(agreed(&spec, &input(4, &[[0, 1, huge], [1, 2, huge]])), "-1\n");
    assert_eq!(agreed(&spec, &input(3, &[[0, 1, huge - 1], [1, 2, 1]])), format!("{huge}\n"));
    let ran = run_spec(&spec, input(3, &[[0, 1, huge], [1, 2, 1]]), &[]);
    assert!(ran.err.contains("overflows 64 bits"), "{ran:?}");
}

#[test]
fn a_state_that_is_expanded_twice_counts_once_against_the_limit() {
    let links = input(900, &rising_links(900, &mut Rng::with_seed(1)));
    for output in ["routes", "most(cost)"] {
        let spec = format!("{RULES}output {output}");
        assert_eq!(run_spec(&spec, &links, &["--max-states", "900"]).ok(), agreed(&spec, &links));
    }
}

#[test]
fn a_dense_acyclic_graph_is_measured_without_its_edges_in_memory() {
    let spec = "state at in 0..2999 = 0\nmove go(to in at + 1..2999) { costs (at * to) % 2 + 1; at = to }\n\
                goal when at == 2999\noutput most(cost)";
    assert_eq!(run_spec(spec, "", &["--memory-limit", "64M"]).ok(), "2999\n");
}

/// Its states are too many for a flat table, and all routes to one are equally long until `more` adds a move.
fn lattice(side: usize, more: &str) -> String {
    format!(
        "state x in 0..99999 = 0\nstate y in 0..99999 = 0\n\
         move east {{ require x < {side}; x += 1; costs y }}\nmove south {{ require y < {side}; y += 1 }}\n\
         goal when x == {side} and y == {side}\n{more}\n"
    )
}

fn lattice_routes(east: usize, south: usize) -> BigUint {
    (1..=south).fold(1u8.into(), |routes, step| routes * (east + step) / step)
}

#[test]
fn routes_of_equal_lengths_are_counted_and_measured_without_their_states_in_memory() {
    let spec = lattice(1500, "output routes % 1000003\noutput most(cost)");
    let expected = format!("{}\n{}\n", lattice_routes(1500, 1500) % 1000003u32, 1500 * 1501);
    assert_eq!(run_spec(&spec, "", &["--memory-limit", "48M"]).ok(), expected);
}

#[test]
fn a_move_that_spoils_the_order_late_changes_only_what_it_should() {
    let (all, ways) = (lattice_routes(200, 200), lattice_routes);
    let at = "require x == 180 and y == 180";
    let cases = [
        (String::new(), all.clone()),
        (format!("move leap {{ {at}; x += 3 }}"), &all + ways(180, 180) * ways(17, 20)),
        // To a state that was done long before, and from there through thousands again.
        (format!("move back {{ {at}; x = 181; y = 0 }}"), &all + ways(180, 180) * ways(19, 200)),
        (format!("move trap {{ {at}; x = 999 }}\nmove spin {{ require x >= 999; x = 999 + (x - 998) % 40000 }}"), all),
    ];
    for (more, routes) in cases {
        let ran = run_spec(&(lattice(200, &more) + "output routes"), "", &["--max-states", "900000"]);
        assert_eq!(ran.ok(), format!("{routes}\n"), "{more}");
    }
    let ran = run_spec(&lattice(200, &format!("move again {{ {at}; x = 0; y = 0 }}\noutput routes")), "", &[]);
    assert!(ran.err.contains("infinitely many"), "{ran:?}");
}
