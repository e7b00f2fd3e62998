//! The command line. Names, flags, exit codes and JSON fields are a contract: see `docs/cli.md`.

mod args;
mod authoring;
mod check;
mod console;
mod explain;
mod files;
mod generate;
mod json;
mod outcome;
mod play;
mod progress;
mod run;
mod screen;
mod show;
mod stress;
mod sweep;
mod test;
mod verify;
mod watch;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::Parser;
use console::{Console, Ended, Exit};

/// Runs the `mazec` command. It is public only so that the binary can reach it, and is no part of the library's promise.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.command.wants_json());
    let run = || crate::limits::with_stack(|| run_command(&cli.command, &console));
    let ended = match cli.command.limits() {
        Some(limits) => watch::within(limits, &console, run),
        None => run(),
    };
    ExitCode::from(ended.and(console.flush()).err().map_or(0, |exit: Exit| exit as u8))
}

fn run_command(command: &Command, console: &Console) -> Ended {
    match command {
        Command::Run(args) => run::run(args, console),
        Command::Check(args) => check::check(args, console),
        Command::Explain(args) => explain::explain(args, console),
        Command::Test(args) => test::test(args, console),
        Command::Show(args) => show::show(args, console),
        Command::Play(args) => play::play(args, console),
        Command::Graph(args) => show::graph(args, console),
        Command::Gen(args) => generate::generate(args, console),
        Command::Stress(args) => stress::stress(args, console),
        Command::Verify(args) => verify::verify(args, console),
        Command::Fmt(args) => authoring::fmt(args, console),
        Command::New(args) => authoring::new(args, console),
        Command::Problems { name } => authoring::problems(name.as_deref(), console),
        Command::Completions { shell } => authoring::completions(*shell, console),
        Command::Lsp { .. } => match crate::lsp::serve() {
            Ok(true) => Ok(()),
            // The protocol asks for this code when `exit` comes with no `shutdown` before it.
            Ok(false) => Err(Exit::Error),
            Err(error) => {
                console.note(&format!("error: the language server stopped: {error}"));
                Err(Exit::Error)
            }
        },
    }
}
