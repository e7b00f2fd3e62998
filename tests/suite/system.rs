//! What the system around mazec does to it: signals, adopted processes and odd file names.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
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
fn an_interrupt_clears_the_progress_line() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    let screen = File::options().write(true).open(ptsname(&terminal, vec![]).unwrap().to_str().unwrap()).unwrap();
    let desk = Desk::new().with("spec.maze", "output sum(a in 1..1000000, b in 1..1000000: a * b % 7)");
    let mut child = desk.command(&["run", "spec.maze"]).env("TERM", "xterm").stderr(screen).spawn().unwrap();

    let (mut terminal, mut shown) = (BufReader::new(File::from(terminal)), Vec::new());
    while !String::from_utf8_lossy(&shown).contains("a second") {
        terminal.read_until(b',', &mut shown).unwrap();
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    // A terminal ends with an error once nobody can write to it.
    let _ = terminal.read_to_end(&mut shown);
    let shown = String::from_utf8_lossy(&shown);
    let (_, after_the_line) = shown.rsplit_once("a second").unwrap();
    assert!(after_the_line.contains("\x1b[2K"), "{shown:?}");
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
