//! What the editor says about each keyword.

pub fn keyword_doc(word: &str) -> Option<&'static str> {
    KEYWORD_DOCS.iter().find(|(keyword, _)| *keyword == word).map(|(_, doc)| *doc)
}

const KEYWORD_DOCS: &[(&str, &str)] = &[
    ("input", "`input { read … }` describes the judge's input."),
    (
        "read",
        "`read R in 1..100, name: word` reads values, `read \"{x},{y}\"` a pattern, and `read grid R by C` the grid.",
    ),
    ("cases", "`cases counted { … }`, `cases until 0 0 { … }`, `cases until end { … }` or `cases Q times { … }`."),
    ("tiles", "`tiles { wall '#', you 'Y' once }` names sets of cells by what is drawn on them."),
    ("once", "The tile must occur exactly once in each case; also `at most once` and `at least once`."),
    ("wraps", "`grid wraps` makes the grid a torus."),
    ("let", "`let name = E` is a constant of the case, or in a block a name for a value."),
    ("var", "`var name = E` is a local that may be assigned."),
    ("param", "`param k = 2` is a constant that `--set` or a question may replace."),
    ("fn", "`fn name(a, b) = E`, or a block with `return`. It may read the state, and changes nothing."),
    ("state", "`state fuel in 0..9 = 9`, `state keys subset of 'a'..'j' = {}` or `state jug[2] in 0..5 = 0`."),
    ("start", "`start at SET` brings in the walker. Several cells mean \"from any of them\"."),
    ("move", "`move orthogonal`, `move {'U': up, 'D': down}`, `move wait`, or `move name(d in SET) { … }`."),
    ("wait", "`move wait` lets the walker stand still for one tick. Without it, it cannot."),
    ("require", "The move is possible only if this holds. In `input`: what a valid input must satisfy."),
    ("takes", "The duration of the move: 1 unless set, and it may be 0."),
    ("costs", "The cost of the move: its duration unless set. A list is compared from the left."),
    ("says", "`says E`: the text that `route` lists for this move."),
    ("accept", "`accept any route` or `accept any best route`: the statement allows several answers."),
    ("sorted", "`state pair[n] sorted in S = …` is put in ascending order after each move, so like pieces count once."),
    ("ignore", "`ignore line when C` drops the lines of input for which C holds. `line` is the line's text."),
    ("where", "Keeps only the members for which the condition holds: in a comprehension, or a move's parameter."),
    ("add", "`add x to set`."),
    ("remove", "`remove x from set`."),
    ("impassable", "`SET impassable`: no move may end on these cells."),
    ("passable", "`SET passable when C`: a move may end on these cells only if C holds on arrival."),
    ("revisits", "`no revisits`: a route may not come back to a cell that it has left."),
    ("on", "`on SET { … }` runs after each move that ends on these cells."),
    ("after", "`after each move { … }` runs after every move, waits included."),
    ("avoid", "`avoid C`: no state of a route may have C true, not even its start."),
    ("goal", "`goal SET` or `goal when C`. A route ends at its first goal state."),
    ("arrive", "`arrive exactly at T`, `arrive by T` or `arrive when C` narrows the goal."),
    ("search", "`search bfs`, `dfs`, `dijkstra`, `astar` or `idastar`. Left out, the compiler chooses."),
    (
        "prune",
        "`prune distance, parity, room`; or, on your word, `prune when C` and `prune dominated by less E, more F`.",
    ),
    ("estimate", "A lower bound on the cost left, for `astar` and `idastar`. You vouch for it."),
    ("output", "Prints one line for each case; with `when C`, only if C holds."),
    ("example", "`example \"\"\"input\"\"\" gives \"\"\"output\"\"\"` is a test for `mazec test`."),
    ("else", "`E else F` is F if E is `none`; it also ends an `if`."),
    ("the", "`the SET` is the set's only member."),
];
