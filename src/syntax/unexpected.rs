//! What to say about a syntax error that no guess mends.

use super::RESERVED;
use super::scan::{Token, TokenKind};
use super::slips::{Scene, Slip, line_around, range};
use super::{Failure, Rule};
use crate::diagnostic::Code;
use crate::diagnostic::words::clip;

pub fn unexpected(text: &str, failure: &Failure) -> Slip {
    let scene = Scene::new(text, failure);
    let (culprit, previous) = (scene.culprit(), scene.previous(failure.at));
    let expects = |rule| failure.expected.contains(&rule);
    let advised = |slip: Slip, help: &str| Slip { help: help.to_string(), ..slip };
    let line = line_around(text, failure.at);
    let opener = scene
        .tokens
        .iter()
        .rev()
        .filter(|token| token.start >= line.start)
        .find_map(|token| usage(token.text).filter(|_| token.start < failure.at));
    let form = opener.or_else(|| usage(scene.tokens.first()?.text));
    let help = form.map_or_else(
        || {
            let tile = scene.tokens.first().filter(|first| first.kind == TokenKind::Word).map_or("wall", |first| first.text);
            let tile = clip(tile, 30);
            format!(
                "a rule about a tile reads `{tile} impassable`, `{tile} passable when CONDITION` or `on {tile} {{ … }}`; \
                 any other line begins with a keyword, such as `move`, `goal` or `let`"
            )
        },
        |form| format!("write it like {form}"),
    );
    if let Some(block) = scene.tokens.iter().find(|token| token.text == "\"\"\"") {
        let slip = Slip::new(Code::Unclosed, "this block of text is never closed", range(block), "opened here");
        return advised(slip, "end it with a line that holds `\"\"\"`");
    }
    if let (Some(before), true) = (previous, text[failure.at..].starts_with(|c: char| c.is_ascii_digit()))
        && before.text == "."
    {
        let slip = Slip::new(Code::BadLiteral, "numbers are whole", range(before), "a decimal point");
        return advised(slip, "count in smaller units, and print with `decimal(n, unit, places)`; a range is `1..5`");
    }
    let wants_value = [Rule::expr, Rule::chain, Rule::number, Rule::argument, Rule::entry].into_iter().any(expects);
    let wanted = match () {
        _ if wants_value => "a value".to_string(),
        _ if expects(Rule::k_else)
            && !expects(Rule::line_end)
            && scene.tokens.iter().any(|token| token.text == "then") =>
        {
            "`else` and a value".to_string()
        }
        _ => expected_words(&failure.expected),
    };
    let is_reserved_name = |token: &&Token| {
        RESERVED.contains(&token.text)
            && !wants_value
            && [Rule::name, Rule::tile, Rule::binder, Rule::parameter, Rule::field, Rule::read_map]
                .into_iter()
                .any(expects)
    };
    if let Some(token) = culprit.filter(is_reserved_name) {
        let slip = Slip::new(
            Code::Syntax,
            format!("`{}` is a reserved word, and cannot be a name", token.text),
            range(token),
            "reserved",
        );
        return advised(
            slip,
            &format!("choose another name, such as `{}`", if token.text == "t" { "T" } else { "limit" }),
        );
    }
    let ends_line =
        |before: &&Token| culprit.is_none_or(|token| token.start == line.start && before.end() < line.start);
    let slip = match (culprit, previous.filter(ends_line)) {
        (_, Some(last)) => {
            Slip::new(Code::Syntax, "this line stops too soon", range(last), format!("expected {wanted} after this"))
        }
        (Some(token), None) if form.is_none() => {
            let first = scene.tokens.first().unwrap_or(token);
            let message = format!("`{}` is no keyword, and this line is no rule about a tile", clip(first.text, 30));
            Slip::new(Code::Syntax, message, range(token), "not understood from here")
        }
        (Some(token), None) => Slip::new(
            Code::Syntax,
            format!("`{}` was not expected here", clip(token.text, 30)),
            range(token),
            format!("expected {wanted}"),
        ),
        (None, None) => Slip::new(Code::Syntax, "this was not understood", failure.at..failure.at, "here"),
    };
    advised(slip, &help)
}

fn expected_words(expected: &[Rule]) -> String {
    let mut words: Vec<String> = Vec::new();
    for rule in expected {
        let word = match rule {
            Rule::name | Rule::binder | Rule::parameter | Rule::tile | Rule::field | Rule::read_map => "a name",
            Rule::literal | Rule::tile_value => "a glyph or a number",
            Rule::block | Rule::block_open | Rule::brace_open | Rule::input_block => "`{`",
            Rule::block_close | Rule::brace_close => "`}`",
            Rule::paren_close => "`)`",
            Rule::square_close => "`]`",
            Rule::comma => "`,`",
            Rule::colon => "`:`",
            Rule::assign => "`=`",
            Rule::operator => "an operator",
            Rule::line_end => "the end of the line",
            Rule::raw => "text in `\"\"\"`",
            Rule::form => "what to read, such as `int`",
            Rule::fold_key => continue,
            Rule::rank => "`less` or `more`",
            Rule::k_and | Rule::k_or | Rule::k_not | Rule::k_else | Rule::k_impassable | Rule::k_passable => continue,
            Rule::k_in if expected.contains(&Rule::operator) => continue,
            other => &format!("{other:?}").strip_prefix("k_").map_or(String::new(), |keyword| format!("`{keyword}`")),
        };
        if !word.is_empty() && !words.iter().any(|seen| seen == word) {
            words.push(word.to_string());
        }
    }
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) if rest.len() < 5 => format!("{} or {last}", rest.join(", ")),
        _ => "something else".to_string(),
    }
}

fn usage(word: &str) -> Option<&'static str> {
    Some(match word {
        "input" => "`input { read R, C; read grid R by C }`",
        "read" => "`read R in 1..100, C in 1..100` or `read grid R by C`",
        "cases" => "`cases counted { … }`, `cases until 0 0 { … }` or `cases until end { … }`",
        "grid" => "`grid 8 by 8`, `grid wraps`, or `grid \"\"\"` with the rows below it",
        "tiles" => "`tiles { wall '#', key 'a'..'j', you 'Y' once }`",
        "let" | "var" => "`let limit = 10`",
        "param" => "`param k = 2`",
        "fn" => "`fn double(x) = 2 * x`",
        "state" => "`state fuel in 0..9 = 9` or `state keys subset of 'a'..'j' = {}`",
        "start" => "`start at you`",
        "move" => "`move orthogonal` or `move step(d in orthogonal) { pos += d }`",
        "opponent" => "`opponent move chase(d in orthogonal) { guard += d }`",
        "chance" => "`chance face in 1..6`",
        "no" => "`no revisits`",
        "on" => "`on key { add grid[pos] to keys }`",
        "after" => "`after each move { fuel -= 1 }`",
        "avoid" => "`avoid pos == guard`",
        "goal" => "`goal exit` or `goal when coins == 3`",
        "arrive" => "`arrive by 10`, `arrive exactly at T` or `arrive when fuel > 0`",
        "accept" => "`accept any route` or `accept any best route`",
        "ignore" => "`ignore line when \";\" in line`",
        "says" => "`says 'U'` or `says \"fill {i}\"`",
        "search" => "`search bfs`",
        "prune" => "`prune distance, parity`, `prune when CONDITION` or `prune dominated by less t`",
        "estimate" => "`estimate manhattan(pos, the exit)`",
        "output" => "`output least(t) else -1`",
        "example" => "`example \"\"\"input\"\"\" gives \"\"\"output\"\"\"`",
        "passable" => "`wall passable when t % 2 == 0`",
        "impassable" => "`wall impassable`",
        "require" => "`require pos not in wall`",
        "add" => "`add pos to boxes`",
        "remove" => "`remove pos from boxes`",
        "takes" => "`takes 2`",
        "costs" => "`costs 2`",
        "while" => "`while pos + d in ice { pos += d }`",
        "for" => "`for d in orthogonal { … }`",
        _ => return None,
    })
}
