//! Runs the real binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const MAZEC: &str = env!("CARGO_BIN_EXE_mazec");

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// Standard output, of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self.out
    }
}

pub fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// The files of a folder that end in `extension`, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = std::fs::read_dir(root(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .collect();
    files.sort();
    assert!(!files.is_empty(), "{folder} has no .{extension} files");
    files
}

/// A scratch folder to run in. Its name has a space and is not Latin, as some users' folders are.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Desk(tempfile::Builder::new().prefix("迷宫 desk").tempdir().unwrap())
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(MAZEC);
        command.args(arguments).current_dir(self.0.path()).env("LC_ALL", "C.UTF-8").env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        finish(&mut self.command(arguments), input.as_ref())
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may rightly stop reading early.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
}

pub fn mazec(arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
    Desk::new().run(arguments, input)
}

/// Runs a spec that is given as text.
pub fn run_spec(spec: &str, input: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    Desk::new().with("spec.maze", spec).run(&[&["run", "spec.maze"], flags].concat(), input)
}

/// The output, which compiled code, the reference and a run that cannot compile must agree on.
#[track_caller]
pub fn agreed(spec: &str, input: &str) -> String {
    let desk = Desk::new().with("spec.maze", spec);
    let compiled = desk.run(&["run", "spec.maze"], input).ok();
    assert_eq!(desk.run(&["run", "spec.maze", "--backend", "reference"], input).ok(), compiled, "{spec}");
    let uncompiled = finish(desk.command(&["run", "spec.maze"]).env("MAZEC_INTERPRET", "1"), input.as_bytes());
    assert_eq!(uncompiled.ok(), compiled, "{spec}");
    compiled
}
