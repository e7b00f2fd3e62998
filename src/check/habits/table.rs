//! What people write from habits of Python, C, YAML and plain English, and how a spec says it.
//!
//! To add one, add an entry, and a case to `tests/suite/habits.rs`. The first that fits an error takes its place.
//!
//! A pattern is a regular expression over the spec's lines, in which comments are blank and quoted text is `_`s.
//! `@name`, `@value` (a name, a call or brackets, with any indices) `@rest` (of the line) and `@begin` (of a statement)
//! are short for longer ones, and a space matches any spaces. The group `at` is what the error marks. Any group can be quoted as `$group`.

use super::{Habit, habit};
use crate::diagnostic::Code::{ForeignSyntax, Syntax, TypeMismatch, UnknownName};

const NO_IF: &str = "a spec says `if CONDITION then A else B`";
const NO_BITS: &str = "a spec has no bitwise operators";
const BITS: &str = "the lowest bit of `n` is `n % 2`; for a bit mask in the state, write `state keys subset of 0..9 = {}`, \
                    `add k to keys` and `k in keys`";
const ONE_CELL: &str = "a grid takes one cell, as in `grid[(row, col)]`";
const REMEMBERED: &str = "what changes along a route is declared with `state`, as in `state $name in 0..9 = 0`; `let` is for \
                          what stays the same";

const JOINED: &str = "tiles are joined with `|`";
const REQUIRE: &str = "to forbid the move, write `require CONDITION`; to skip a part of it, put that in an `if`";

/// Habits that are legal, and so get advice. Every spec is searched for these, so they are few and simple.
#[rustfmt::skip]
pub const PITFALLS: &[Habit] = &[
    habit(r"\d(?P<at>,)0\d\d\b", "this comma makes two numbers").says("a large number is written `1_000`"),
    habit(r"\w (?P<at>=-) ", "`=-` sets a negative value, and subtracts nothing").says("write `-=` to subtract, or else `= -1`"),
    habit(r"^output (?:least|most)\(\w+\) (?P<at>-1) ?$", "this subtracts 1 from the answer")
        .says("for -1 when there is no route, write `else -1`; to subtract, write `- 1`"),
];

#[rustfmt::skip]
pub const HABITS: &[Habit] = &[
    // Other notations.
    habit(r"^\w+(?P<at>:).*\n(?:.*\n)*?\w+:.*(?:\n.*)*", "a spec is not YAML, and has no colon after a keyword")
        .says("write `grid \"\"\"` with the rows below it, `tiles { wall '#' }`, `start at you`, `move orthogonal` and `goal exit`"),
    habit(r"^@name(?P<at>:) ?(?:\n ?- .*)+", "a spec is not YAML, and has no such lists")
        .says("a set goes in braces, as in `move {up, down}`"),
    habit(r"^(?P<at>def|function|func) (?P<head>@name\([^()\n]*\)):\s+return (?P<value>@rest)", "a function is declared with `fn`")
        .says("write `fn $head = $value`").repair("fn $head = $value"),
    habit(r"^(?P<at>def|function|func) (?P<head>@name\([^()\n]*\)):.*(?:\n[ \t].*)*", "a function is declared with `fn`")
        .says("write `fn $head = VALUE`, or `fn $head { … }` with a `return`"),
    habit(r"^(?P<at>for|while)\b.*(?:\n[ \t}].*)*", "a rule cannot stand in a loop").unless("^\\w+ (im)?passable")
        .says("say it of all members at once, as in `wall passable when any(x in 0..2: t == x)`; loops belong inside a move or a `fn`"),
    habit(r"^(?P<at>if)\b.*(?:\n(?:[ \t}]|else).*)*", "a rule cannot stand in an `if`").unless(r"\bthen\b")
        .says("a rule carries its own condition: `wall passable when CONDITION`, `avoid CONDITION`, `output VALUE when CONDITION`; \
               what happens on a tile goes in `on TILE { … }`"),
    habit(r"^(?P<head>\w.*?)(?P<at>:)[ \t]*(?P<body>(?:\n[ \t].*)+)", "a block goes in braces, not after a colon")
        .says("write `$head { … }`").repair("$head {$body\n}"),
    habit(r"^[ \t]+(?P<head>(?:if|else|for|while|cases)\b.*?)(?P<at>:)[ \t]*(?:\n[ \t].*)+", "a block goes in braces, not after a colon")
        .says("write `$head { … }`"),
    habit(r"^tiles \{[^}]*?@name ?(?P<at>[:=]) ?['\x22][^}]*\}", "a tile's glyph follows its name with no `$at`")
        .says("write `tiles { floor '.', wall '#' }`"),
    habit(r"(?P<at>/\*)(?:[^*]|\*+[^*/])*(?:\*+/)?", "a comment begins with `//`, and ends with its line")
        .says("begin each line of the comment with `//`"),
    habit(r"^(?P<at>#define) (?P<name>@name) (?P<value>@rest)", "a constant is declared with `let`, not `#define`")
        .says("write `let $name = $value`").repair("let $name = $value"),
    habit(r"^(?:grid|example) (?P<at>''')(?:[^']|'[^'])*(?:''')?", "a block of text goes in double quotes")
        .says("begin it and end it with `\"\"\"`"),
    habit(r"^grid ?=? ?(?P<at>\[)[^\]]*\]", "a grid is drawn, not written as a list")
        .says("write `grid \"\"\"`, then one row to a line, then `\"\"\"`; a list can be given as input to `read grid`"),
    habit(r"(?P<at>'\\\\')", "a glyph has no escapes").says("write the backslash once, as `'\\'`").repair(r"'\'"),
    habit(r#"\b(?P<at>f)(?P<text>"[^"\n]*")"#, "a string needs no prefix `f`")
        .says("any string may hold a value in braces").repair("$text"),

    // Declarations of other languages.
    habit(r"^(?P<at>var|let mut) (?P<name>@name)", "`$at` cannot stand outside a block").says(REMEMBERED),
    habit(r"^state (?P<name>@name) ?(?P<at>[:=])", "a state variable says with `in` which values it can have")
        .says("write `state $name in 0..9 = 0`, `state $name in bool = false` or `state $name in int = 0`"),
    habit(r"\b(?P<at>input ?\(\)|scanf|cin ?>>|readline|stdin)", "input is described, not read by a call")
        .says("write `input { read n }`, and `read grid` for a maze"),
    habit(r"^(?P<at>print|println|printf|puts) ?\((?P<value>@value)\)[ \t]*$", "a spec prints with `output`, not `$at`")
        .says("write `output $value`").repair("output $value"),
    habit(r"^(?P<at>print|println|printf|puts|cout) ?[(<]", "a spec prints with `output`, not `$at`")
        .says("write `output VALUE`, with several values in one string: `output \"{a} {b}\"`"),
    habit(r"\bread .*: ?(?P<at>until end of|many of|any of)", "a list with no count is `lines of` or `list of`")
        .says("`lines of` reads one item a line, up to a blank line or the end; `list of` reads the rest of a line"),
    habit(r#"\b(?:of|:) ?\{(?:[^}"\n]*,)? ?(?P<at>"[^"\n]*")"#, "a record cannot hold fixed text").unless(r"\bin \{")
        .says("use a pattern, as in `read xs: 2 of \"b {x}\"`"),

    habit(r"\bread grid ?(?P<at>\[)(?P<rows>@name)(?:\]\[|, ?)(?P<cols>@name)\]", "a grid's size is given with `by`")
        .says("write `read grid $rows by $cols`").repair("read grid $rows by $cols"),

    // Statements.
    habit(r"@begin(?:if\b.*[\s{)])?(?P<at>break|continue|return) ?(?:[;}]|$)", "a bare `$at` cannot leave a move or a loop").says(REQUIRE),
    habit(r"@begin(?P<at>assert) .*, ?\x22", "a spec says `require`, with no message").says(REQUIRE),
    habit(r"@begin(?P<name>@name) ?(?P<at>[-+]) ?(?P<amount>@value) ?(?:[;}]|$)", "this works out a value, and changes nothing").on(Syntax)
        .says("to change `$name`, write `$name $at= $amount`"),
    habit(r"@begin(?P<name>@name) ?(?P<at>==) ", "a comparison does nothing by itself").on(ForeignSyntax)
        .says("to change `$name`, write `=`; to forbid the move unless this holds, put `require` before it"),
    habit(r"@begin@name (?P<at>[<>]=?|!=) ", "a comparison does nothing by itself").on(Syntax).says(REQUIRE),
    habit(r"@begin(?P<at>int|auto|const|val) (?P<name>@name) ?=", "a spec has no `$at`")
        .says("a new name is declared with `let`, or with `var` if it changes; a state variable is changed by `$name = …` alone"),

    // Rules in plain English.
    habit(r"^(?P<first>@name) ?(?P<at>,|\band |\bor ) ?(?P<second>@name (?:im)?passable)\b", JOINED).says("write `$first | $second`")
        .repair("$first | $second"),
    habit(r"^on (?P<first>@name) ?(?P<at>,|\bor ) ?(?P<second>@name) \{", JOINED).says("write `on $first | $second`")
        .repair("on $first | $second {"),
    habit(r"^(?P<at>begin|starts|begins) (?:at|on|from)\b", "a spec says `start at`").says("name the tile or the cell after it").repair("start at"),
    habit(r"^(?P<rule>goal|start at) (?P<cell>[^,(){}\[\]\n]+(?P<at>,)[^,(){}\[\]\n]*\w)[ \t]*$", "a cell goes in brackets")
        .says("write `$rule (ROW, COLUMN)`; several tiles are joined with `|`").repair("$rule ($cell)"),
    habit(r"^(?P<tile>@name) (?P<at>(?:(?:is|are) )?(?:blocked|closed|solid|impassable|not passable)|blocks?) (?:when|if) (?P<condition>@rest)",
        "a rule says when a tile is passable")
        .says("write `$tile passable when CONDITION`, with the opposite condition").repair("$tile passable when not ($condition)"),
    habit(r"^(?P<tile>@name) (?P<at>(?:is|are) impassable|(?:(?:is|are) )?(?:blocked|closed|solid|not passable|unpassable)|blocks?)[ \t]*$",
        "a tile that cannot be entered is `impassable`")
        .says("write `$tile impassable`").repair("$tile impassable"),
    habit(r"^(?P<tile>@name) (?P<at>(?:is|are) passable|(?:(?:is|are) )?opens?) (?:when|if)\b", "a spec says `passable when`, not `$at`")
        .says("write `$tile passable when CONDITION`").repair("$tile passable when"),
    habit(r"^(?P<tile>@name) (?P<at>costs|takes) (?P<amount>@value)[ \t]*$", "`$at` belongs in a move")
        .says("write `move step(d in orthogonal) { pos += d; $at if pos in $tile then $amount else 1 }`"),
    habit(r"\bwhen (?P<at>has|have|holding|carrying) (?P<name>@name)", "a spec does not know what the walker has")
        .says("remember it in the state: `state has_$name in bool = false` and `on $name { has_$name = true }`"),
    habit(r"^(?P<at>(?:cannot|can't|can not|never|do not|don't|no) re-?visit(?:ing)?\b)(?: cells| a cell)?[ \t]*$", "a spec says `no revisits`")
        .says("with it, a route may not come back to a cell").repair("no revisits"),
    habit(r#"^(?P<at>maze|map|board|level) ?=? ?""""#, "the maze is called `grid`, not `$at`")
        .says("write `grid \"\"\"`, with the rows below it").repair("grid \"\"\""),

    // Moves.
    habit(r"^moves? (?P<all>@value(?P<at>,)(?: ?@value,)* ?@value)[ \t]*$", "`move` takes one set of offsets")
        .says("write them in braces, as in `move {up, down}`; all four are `move orthogonal`").repair("move {$all}"),
    habit(r"^moves? (?:in )?(?P<at>(?:\d+|four|eight|all|any) (?:direction|way)s?)", "`move` takes a set of offsets")
        .says("four directions are `move orthogonal`, and eight are `move king`"),
    habit(r"^move (?P<first>@value) (?P<at>and|or) (?P<second>@value)[ \t]*$", "each kind of move has a line of its own")
        .says("write `move $first`, and below it `move $second`").repair("move $first\nmove $second"),
    habit(r"^move @value (?P<at>and|or) @value (?:and|or) ", "`move` takes one set of offsets")
        .says("write them in braces, as in `move {up, down, right}`"),
    habit(r"^move (?P<at>stay|stand|still|rest|idle|stop|pass|pause)[ \t]*$", "standing still is `wait`").on(UnknownName)
        .says("write `move wait`").repair("move wait"),
    habit(r"^move (?P<set>@value) (?P<at>takes|costs) (?P<amount>@rest)", "`$at` belongs inside a move's body")
        .says("write the long form: `move step(d in $set) { pos += d; $at $amount }`"),
    habit(r"^opponent move (?P<at>@value)[ \t]*$", "an opponent's move says in its body what it changes")
        .says("keep its cell in `state guard in cells = …`, and write `opponent move chase(d in $at) { guard += d }`"),

    habit(r"\b(?P<at>random|rand|randint|chance) ?\(", "a draw is a statement of its own").on(UnknownName)
        .says("write `chance x in 1..6` in a move, or with weights `chance slips in {true: 1, false: 9}`"),
    habit(r"\bchance .*\b(?P<at>\d+\.\d+)", "weights are whole numbers")
        .says("they need not add up to 1: for 0.8 and 0.2, write the weights 8 and 2"),

    // Goals and answers.
    habit(r"^(?P<at>goal (?:at|is|on)|(?:end|finish|stop|exit|arrive) (?:at|on)|target|destination) (?P<cells>@name)[ \t]*$", "a spec says `goal`, not `$at`")
        .says("write `goal $cells`").repair("goal $cells").only_if_it_checks(),
    habit(r"^goal (?P<cells>@value) (?P<at>and|when|at|if|by|in|within|after)\b", "`goal` takes cells alone, or `when` and a condition")
        .unless(r"^goal (when|not|the|if)\b|^goal @value in ")
        .says("narrow it on a line of its own, with `arrive exactly at T`, `arrive by T` or `arrive when CONDITION`; or write \
               `goal when pos in $cells and CONDITION`"),
    habit(r"^arrive (?P<at>at exactly)\b", "these two words go the other way round").says("write `arrive exactly at`").repair("arrive exactly at"),
    habit(r"\b(?P<at>(?:shortest|fastest|cheapest|best) (?:path|route|way|distance|time))\b", "`$at` is not a question that a spec can ask")
        .unless("^accept").says("`least(t)` is the time of the fastest route, and `route` its moves"),
    habit(r" (?P<at>otherwise|or else|default) ", "a spec says `else`, not `$at`").says("`A else B` is B if A is `none`").repair(" else ")
        .only_if_it_checks(),
    habit(r#"^(?P<before>output @value) (?P<at>or) (?P<after>-?\d|")"#, "`or` joins conditions; a value for when there is none follows `else`")
        .says("write `else` in its place").repair("$before else $after").only_if_it_checks(),
    habit(r"^output .* else (?P<at>None|null|nil|NULL)[ \t]*$", "`$at` is no value that can be printed").on(UnknownName)
        .says("to print the word, write it as a string: `else \"$at\"`"),
    habit(r"\b@name in route\b.*?@name(?P<at>\.@name)", "the items of `route` are the names of moves, which are strings")
        .says("`along(pos)` lists any value over the route's states, and `says` sets what a move is called"),

    // Expressions.
    habit(r" ?(?P<at>\?\?) ?", "a spec says `else`, not `??`").says("`A else B` is B if A is `none`").repair(" else "),
    habit(r"\bin (?P<at>\[)(?P<range>[^\[\],\n]+\.\.[^\[\],\n]+)\]", "a range needs no brackets").says("write `in $range`")
        .repair("in $range").only_if_it_checks(),
    habit(r"== ?@value (?P<at>or) -?\d+ ?(?:$|[){])", "each side of `or` is a whole condition").on(TypeMismatch)
        .says("for one of several values, write it like `x in {0, 1}`"),
    habit(r"(?P<at>\?).*:", "a spec has no `? :`").says(NO_IF),
    habit(r"[(\[{].*\b(?P<at>for) @name in\b", "in a comprehension the name comes first").unless(r"[{;] ?for\b|^\s*for\b")
        .says("write it like `any(x in S: CONDITION)` or `list(x in S where CONDITION: VALUE)`"),
    habit(r"(?:\b(?:when|output|return|takes|costs)|=) (?P<at>if)\b[^\n;]*\{", "an `if` that gives a value has no braces")
        .unless(r"\bthen\b").says("a spec says `if A then X else if B then Y else Z`"),
    habit(r#"[\w)\]"'] (?P<at>if)\b.*\belse\b"#, "the condition comes first").says(NO_IF)
        .unless(r"\bthen\b|\b(output|when|return|takes|costs|says|and|or|not|in|else|avoid|require|estimate) if\b"),
    habit(r"(?P<number>@value) (?P<at>is (?:even|odd))\b", "a spec has no `$at`").says("`$number % 2 == 0` says that it is even, and `$number % 2 == 1` odd"),
    habit(r"(?P<before>[\w)\]']) (?P<at>is not) ", "a spec says `!=`, not `is not`").says("values differ if `a != b`, and a cell is `not in` a tile")
        .repair("$before != ").unless(r"\b(let|var|fn|state|read) is\b"),
    habit(r"(?P<before>[\w)\]']) (?P<at>is) ", "a spec says `==`, not `is`").says("values are equal if `a == b`, and a cell is `in` a tile")
        .repair("$before == ").unless(r"\b(let|var|fn|state|read) is\b"),
    habit(r"\b(?P<at>range) ?\(", "a range is written with `..`, and includes both ends").on(UnknownName)
        .says("`range(n)` is `0..n - 1`, and `range(a, b)` is `a..b - 1`"),
    habit(r"(?P<map>@name)\[(?P<row>[^\[\]\n]+)(?P<at>\]\[|, ?)(?P<col>[^\[\]\n]+)\]", "a row and a column are one cell").says(ONE_CELL)
        .repair("$map[($row, $col)]").only_if_it_checks(),
    habit(r"\bgrid\[[^\[\]()\n]+(?P<at>\]\[|,)", "a row and a column are one cell").says(ONE_CELL),
    habit(r"(?P<all>@name)\.(?P<at>len|length|size|count)\b(?:\(\))?", "a spec has no methods").says("write `size($all)`").repair("size($all)")
        .only_if_it_checks(),
    habit(r"(?P<set>@name)\.(?P<at>add|insert)\((?P<item>@value)\)", "a spec has no methods").says("write `add $item to $set`")
        .repair("add $item to $set"),
    habit(r"[\w)\]]\.(?P<at>@name)\(", "a spec has no methods")
        .says("write `size(xs)`, `x in xs`, `add x to set`, `remove x from set` or `xs += [x]`"),
    habit(r"\b(?P<set>@name) (?P<at>\+=) (?P<item>@value)(?P<end>[ \t]*(?:[;}]|$))", "a set gains a member by `add`").on(TypeMismatch)
        .says("write `add $item to $set`").repair("add $item to $set$end").only_if_it_checks(),
    habit(r"\b(?P<at>\d+(?:\.\d+)?[eE]\+?\d+)\b", "a number has no exponent").says("write it in full, as in `1_000_000_000`, or `pow(10, 9)`"),
    habit(r"(?P<base>@value) ?(?P<at>\*\*) ?(?P<exponent>@value)", "a spec has no `**`").says("a power is `pow($base, $exponent)`")
        .repair("pow($base, $exponent)").unless(r"\*\*.*\*\*"),
    habit(r"(?P<at>\*\*)", "a spec has no `**`").says("a power is `pow(a, b)`"),
    habit(r"(?P<at><<|>>)", "a spec has no shifts").says("`a << n` is `a * pow(2, n)`, and `a >> n` is `a / pow(2, n)`"),
    habit(r"(?P<at>[|&^]=)", NO_BITS).says(BITS),
    habit(r"[\w)\]] ?(?P<at>[&|]) ?\d+ ?(?:[)=!<>]|$)", NO_BITS).says(BITS).on(TypeMismatch),
    habit(r"(?P<name>@name) ?(?P<at>(?P<sign>[*/%])=)", "a spec has only `+=` and `-=`").says("write `$name = $name $sign (…)`"),
    habit(r"[\w)\]] (?P<at>xor|gcd|lcm|pow) [\w(]", "`$at` is a function").says("write `$at(a, b)`").unless(r"\b(let|var|fn|state|read|in) (xor|gcd|lcm|pow)\b"),
    habit(r"(?P<before>[(,] ?@name) ?(?P<at>=)(?P<after> ?[^=])", "a label is followed by `:`, not `=`").says("write it like `least(t, goal: exit)`")
        .repair("$before:$after").only_if_it_checks(),
];
