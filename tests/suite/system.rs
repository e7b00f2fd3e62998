//! What the system around mazec does to it: signals, adopted processes and odd file names.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::harness::{Desk, MAZEC, finish};

#[test]
fn a_hang_up_is_survived_under_nohup_and_a_termination_is_an_interrupt() {
    for (signal, code) in [("-HUP", 0), ("-TERM", 130), ("-INT", 130)] {
        let desk = Desk::new().with("spec.maze", "input { cases until end { read n } }\noutput n");
        let mut command = Command::new("nohup");
        command.args([MAZEC, "run"]).arg(desk.path("spec.maze")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        // Once it has answered, its handlers are set.
        stdin.write_all(b"1\n2\n").unwrap();
        stdout.read_line(&mut String::new()).unwrap();
        let kill = format!("kill {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        // Without a signal to end it, the end of the input does.
        let _kept_open = (code != 0).then_some(stdin);
        assert_eq!(child.wait().unwrap().code(), Some(code), "{signal}");
    }
}

#[test]
fn stress_works_where_it_adopts_what_the_program_leaves_behind() {
    let solver = Path::new(MAZEC).with_file_name("examples").join("faulty_solver");
    let mut command = Command::new(solver.clone());
    command.args(["adopt", MAZEC, "stress", "vanishing-stones", "--time-limit", "500ms", "--timeout", "60s", "--"]);
    command.arg(solver).args(["vanishing-stones", "orphan"]);
    let ran = finish(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), b"");
    assert!(ran.ok().starts_with("no fault found"));
}

#[test]
fn a_file_name_cannot_send_escape_codes() {
    for text in ["output 1\nexample gives \"1\"", "output 1\nexample gives \"2\"", "output nothing"] {
        let ran = Desk::new().with("a\x1b[2Jb.maze", text).run(&["test", "."], "");
        assert!((ran.out.clone() + &ran.err).contains("[2Jb") && !(ran.out + &ran.err).contains('\x1b'), "{text}");
    }
}
