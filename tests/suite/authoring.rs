//! The formatter, `new`, and the language server.

use serde_json::{Value, json};

use crate::diagnostics::tokens;
use crate::harness::{Desk, files, mazec, read, root};

#[test]
fn formatting_undoes_any_spacing_and_keeps_all_else() {
    let mut dice = fastrand::Rng::with_seed(6);
    for text in files("problems", "maze").iter().map(read).filter(|text| !text.contains("grid \"\"\"")) {
        let (mut spaced, mut commented) = (text.clone(), text.clone());
        for token in tokens(&text).into_iter().rev() {
            let line = &text[text[..token.start].rfind('\n').unwrap() + 1..token.start];
            if (line.is_empty() || line.ends_with(' ')) && !line.contains(['"', '\'']) && !line.contains("//") {
                spaced.insert_str(token.start, ["", " ", "\t  "][dice.usize(..3)]);
                commented.insert_str(token.start, if line.trim().is_empty() && dice.bool() { "// note\n" } else { "" });
            }
        }
        assert_eq!(mazec::format("spec", &spaced).unwrap(), text);
        let (once, squeezed) =
            (mazec::format("spec", &commented).unwrap(), |text: &str| text.split_whitespace().collect::<String>());
        assert_eq!((squeezed(&once), mazec::format("spec", &once).unwrap()), (squeezed(&commented), once));
    }
}

#[test]
fn fmt_keeps_line_ends_and_leaves_a_broken_file_alone() {
    let desk = Desk::new().with("good.maze", "\u{feff}output  1+2\r\n").with("bad.maze", "output  (1");
    assert_eq!((desk.run(&["fmt", "--check", "good.maze"], "").code, desk.run(&["fmt", "."], "").code), (1, 1));
    assert_eq!(
        ["good.maze", "bad.maze"].map(|name| std::fs::read_to_string(desk.path(name)).unwrap()),
        ["\u{feff}output 1 + 2\r\n", "output  (1"]
    );
}

#[test]
fn new_writes_a_spec_that_passes_and_never_overwrites() {
    let desk = Desk::new();
    for template in ["inline", "judge", "state", "gridless", "sokoban"] {
        desk.run(&["new", template, "--from", template], "").ok();
        assert_eq!(desk.run(&["new", template], "").code, 1);
    }
    assert!(desk.run(&["test", "."], "").ok().ends_with("8 passed, 0 failed\n"));
}

fn message(id: Option<u32>, method: &str, params: Value) -> String {
    let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
    id.into_iter().for_each(|id| message["id"] = json!(id));
    message.to_string()
}

/// The exit code and the replies of a language server that is sent these.
fn served(messages: &[String]) -> (i32, Vec<Value>) {
    let framed = messages.iter().map(|message| format!("Content-Length: {}\r\n\r\n{message}", message.len()));
    let ran = mazec(&["lsp"], framed.collect::<String>());
    let frames = ran.out.split("Content-Length").skip(1);
    (ran.code, frames.map(|frame| serde_json::from_str(frame.split_once("\r\n\r\n").unwrap().1).unwrap()).collect())
}

#[test]
fn the_language_server_keeps_to_the_life_cycle() {
    let (start, exit) = (message(Some(0), "initialize", json!({})), message(None, "exit", Value::Null));
    let shutdown = |id| message(Some(id), "shutdown", Value::Null);
    let (code, replies) =
        served(&[shutdown(9), start.clone(), "{ oops".into(), shutdown(1), shutdown(2), exit.clone()]);
    let errors: Vec<_> = replies.iter().map(|reply| reply["error"]["code"].as_i64()).collect();
    assert_eq!((code, errors), (0, vec![Some(-32002), None, Some(-32700), None, Some(-32600)]));
    assert_eq!(served(&[start, exit]).0, 1);
}

#[test]
fn the_language_server_counts_columns_as_the_editor_does() {
    for mark in ["", "\u{feff}"] {
        let document =
            json!({ "uri": "file:///a.maze", "text": format!("{mark}let k = true\noutput k\noutput k + 1 // 😀\n") });
        let past_the_end = json!({ "textDocument": document, "position": { "line": 1, "character": 50 } });
        let (_, replies) = served(&[
            message(Some(0), "initialize", json!({})),
            message(None, "textDocument/didOpen", json!({ "textDocument": document })),
            message(Some(1), "textDocument/definition", past_the_end),
            message(Some(2), "textDocument/semanticTokens/full", json!({ "textDocument": document })),
        ]);
        let error = &replies[1]["params"]["diagnostics"][0];
        assert!(error["message"].as_str().unwrap().contains("this is "), "{error}");
        assert_eq!(replies[2]["result"]["range"]["start"], json!({ "line": 0, "character": 4 + mark.chars().count() }));
        let legend = &replies[0]["result"]["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
        let data: Vec<usize> = serde_json::from_value(replies[3]["result"]["data"].clone()).unwrap();
        let tokens: Vec<_> = data.chunks(5).map(|token| (legend[token[3]].as_str().unwrap(), token[2])).collect();
        assert_eq!((&tokens[..2], tokens.last()), (&[("keyword", 3), ("variable", 1)][..], Some(&("comment", 5))));
    }
}

#[test]
fn the_textmate_grammar_colours_every_keyword() {
    let grammar: Value = serde_json::from_str(&read(root("editors/vscode/syntaxes/maze.tmLanguage.json"))).unwrap();
    let rules = grammar["patterns"].as_array().unwrap().iter();
    let rules = rules.filter(|rule| rule["name"].as_str().unwrap().starts_with("keyword"));
    let patterns: Vec<_> = rules.map(|rule| regex_lite::Regex::new(rule["match"].as_str().unwrap()).unwrap()).collect();
    let pest = read(root("grammar/maze.pest"));
    let keywords: Vec<_> = pest.lines().filter_map(|rule| rule.strip_prefix("k_")?.split(' ').next()).collect();
    let is_coloured =
        |word: &&str| patterns.iter().any(|own| own.find(word).is_some_and(|found| found.as_str() == *word));
    let plain: Vec<_> = keywords.iter().filter(|word| !is_coloured(word)).collect();
    assert!(keywords.len() > 50 && plain.is_empty(), "{plain:?}");
}

#[test]
fn the_language_server_answers_over_the_protocol() {
    let text = "grid 3 by 3\nlet 周期 = 3\nstart at (0, 0)\nmove  orthogonal\navoid t % 周期 == 2 and pos.row == 1\ngoal (2, 2)\n";
    let document = json!({ "uri": "file:///unsaved.maze" });
    let at = |line: u32, character: u32| json!({ "textDocument": document, "position": { "line": line, "character": character } });
    let whole = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9, "character": 0 } });
    let messages = [
        (Some(0), "initialize", json!({ "capabilities": {} })),
        (None, "initialized", json!({})),
        (
            None,
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": document["uri"], "text": text.replace("== 2", "= 2") } }),
        ),
        (Some(1), "textDocument/codeAction", json!({ "textDocument": document, "range": whole })),
        (Some(2), "textDocument/completion", at(4, 0)),
        (None, "textDocument/didChange", json!({ "textDocument": document, "contentChanges": [{ "text": text }] })),
        (Some(3), "textDocument/hover", at(4, 6)),
        (Some(4), "textDocument/definition", at(4, 11)),
        (Some(5), "textDocument/formatting", json!({ "textDocument": document })),
        (Some(6), "textDocument/hover", at(99, 99)),
        (Some(8), "textDocument/hover", json!({ "textDocument": document, "position": "here" })),
        (Some(7), "shutdown", Value::Null),
        (None, "exit", Value::Null),
    ];
    let (code, replies) = served(&messages.map(|(id, method, params)| message(id, method, params)));
    assert_eq!(code, 0);
    let result = |id: u32| &replies.iter().find(|reply| reply["id"] == id).unwrap()["result"];
    let published: Vec<&Value> = replies.iter().filter_map(|reply| reply["params"].get("diagnostics")).collect();
    assert_eq!(
        (&published[0][0]["range"]["start"], published[1]),
        (&json!({ "line": 4, "character": 13 }), &json!([]))
    );
    assert_eq!(result(1)[0]["edit"]["changes"]["file:///unsaved.maze"][0]["newText"], "==");
    assert!(
        ["周期", "orthogonal", "goal"].iter().all(|label| result(2)
            .as_array()
            .unwrap()
            .iter()
            .any(|item| item["label"] == *label))
    );
    assert!(result(3)["contents"]["value"].as_str().unwrap().contains("keeps t % 3"));
    assert_eq!(replies.iter().find(|reply| reply["id"] == 8).unwrap()["error"]["code"], -32602);
    assert_eq!(result(4)["range"]["start"], json!({ "line": 1, "character": 4 }));
    assert_eq!((&result(5)[0]["newText"], result(6)), (&json!(text.replace("move  ", "move ")), &Value::Null));
}
