//! Commands and flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use super::watch::Limits;
use crate::budget::Budget;
use crate::engines;
use crate::input::Rigour;
use crate::ir::EngineId;
use crate::options::{Backend, Options, Switch};

#[derive(Parser)]
#[command(name = "mazec", version, about = "Solves maze problems that are written down as short specs")]
#[command(
    after_help = "Example:\n  mazec run first-maze\n\nA SPEC is a .maze file, or the name of a bundled problem.\nExit codes: 0 answered, 1 error, 2 bad usage, 3 a limit was reached (the answer is unknown), 130 interrupted."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Answer every case of an input
    #[command(
        after_help = "Examples:\n  mazec run problems/vanishing-stones.maze input.txt\n  mazec run problems/first-maze.maze --set k=2..10"
    )]
    Run(RunArgs),
    /// Report every error and warning, without searching
    #[command(after_help = "Example:\n  mazec check problems/vanishing-stones.maze --input input.txt")]
    Check(CheckArgs),
    /// Say what the compiler made of a spec: state, time, engine, back end and rules
    #[command(after_help = "Example:\n  mazec explain problems/vanishing-stones.maze")]
    Explain(CaseArgs),
    /// Run the examples of a spec, or of a folder of specs
    #[command(after_help = "Example:\n  mazec test problems")]
    Test(TestArgs),
    /// Draw the route on the maze, or say why there is none
    #[command(
        after_help = "Examples:\n  mazec show first-maze --animate\n  mazec show problems/sokoban.maze level.txt -o route.html"
    )]
    Show(ShowArgs),
    /// Walk the maze by hand under the spec's rules
    #[command(after_help = "Example:\n  mazec play first-maze")]
    Play(PlayArgs),
    /// Print the state graph as DOT, or with --json as JSON; up to 5000 states unless --max-states says otherwise
    #[command(after_help = "Example:\n  mazec graph river-crossing | dot -Tsvg > graph.svg")]
    Graph(GraphArgs),
    /// Print a random valid input, or write a set of tests with their answers
    #[command(after_help = "Example:\n  mazec gen vanishing-stones --seed 1 --cases 5 --set k=2..3 --where solvable")]
    Gen(GenArgs),
    /// Hunt for the smallest input on which a program, the spec's own pruning or a back end gives a wrong answer
    #[command(
        after_help = "Examples:\n  mazec stress vanishing-stones -o failing.txt -- python3 solution.py\n  mazec stress wall-breaker\n\nThe hunt lasts 10s, or as long as --time-limit says."
    )]
    Stress(StressArgs),
    /// Say whether a printed answer is right, and if not, why
    #[command(after_help = "Example:\n  mazec verify labyrinth input.txt answer.txt")]
    Verify(VerifyArgs),
    /// Format specs in place; `-` formats standard input
    #[command(after_help = "Example:\n  mazec fmt --check problems")]
    Fmt(FmtArgs),
    /// Run the language server on standard input and output
    #[command(after_help = "Example:\n  mazec lsp    (an editor starts it: see docs/editors.md)")]
    Lsp {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Start a new spec from a template or a bundled problem
    #[command(after_help = "Example:\n  mazec new my-maze --from keys-and-doors")]
    New(NewArgs),
    /// List the bundled problems, or print one
    #[command(after_help = "Example:\n  mazec problems sokoban")]
    Problems {
        /// The problem to print
        name: Option<String>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  mazec completions bash > ~/.local/share/bash-completion/completions/mazec")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn search(&self) -> Option<&SearchArgs> {
        match self {
            Command::Run(RunArgs { search, .. })
            | Command::Test(TestArgs { search, .. })
            | Command::Explain(CaseArgs { search, .. })
            | Command::Stress(StressArgs { search, .. })
            | Command::Verify(VerifyArgs { search, .. }) => Some(search),
            Command::Show(ShowArgs { case, .. }) | Command::Graph(GraphArgs { case, .. }) => Some(&case.search),
            _ => None,
        }
    }

    pub fn wants_json(&self) -> bool {
        matches!(self, Command::Check(args) if args.json) || self.search().is_some_and(|search| search.json)
    }

    /// `None` for a command that goes on for as long as its user likes.
    pub fn limits(&self) -> Option<Limits> {
        let given = self.search().map(|search| Limits { time: search.time_limit, memory: search.memory_limit });
        match self {
            Command::Play(_) | Command::Lsp { .. } | Command::Show(ShowArgs { animate: true, .. }) => None,
            Command::Gen(args) => Some(Limits { time: args.time_limit, memory: args.memory_limit }),
            // Its time limit ends the hunt, and what was found is then shrunk.
            Command::Stress(_) => given.map(|limits| Limits { time: None, ..limits }),
            _ => Some(given.unwrap_or_default()),
        }
    }
}

#[derive(Args)]
pub struct VerifyArgs {
    /// The spec
    pub spec: PathBuf,
    /// The input, if the spec reads any, and then the answer; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// How far a number with a decimal point may be off, as for `stress`
    #[arg(long, value_name = "X", value_parser = tolerance)]
    pub tolerance: Option<f64>,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct RunArgs {
    /// The spec
    pub spec: PathBuf,
    /// The input, or several files that are read one after the other; standard input if absent or `-`
    pub input: Vec<PathBuf>,
    #[command(flatten)]
    pub search: SearchArgs,
}

/// For the commands that look at one case.
#[derive(Args)]
pub struct CaseArgs {
    /// The spec
    pub spec: PathBuf,
    /// The input, or several files; if absent, what is piped in, or else the spec's first example
    pub input: Vec<PathBuf>,
    /// Which case of the input, from 1
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    pub case: u64,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct PlayArgs {
    #[command(flatten)]
    pub case: CaseArgs,
    /// The seed of the dice, for a spec with `chance` [default: a random one, which is shown]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Specs, or folders of specs
    #[arg(required = true, value_name = "SPEC")]
    pub specs: Vec<PathBuf>,
    /// Make the repairs that are certain, in place, and report what is left
    #[arg(long)]
    pub fix: bool,
    /// Validate this input too, with its ranges and requirements; repeat it for an input in several files
    #[arg(long, value_name = "FILE")]
    pub input: Vec<PathBuf>,
    /// Replace a `param`
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Treat warnings as errors
    #[arg(long)]
    pub strict: bool,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct TestArgs {
    /// Specs, or folders of specs
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct ShowArgs {
    /// Draw into this .svg or .html file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replay the route tick by tick
    #[arg(long, conflicts_with_all = ["output", "json"])]
    pub animate: bool,
    #[command(flatten)]
    pub case: CaseArgs,
}

#[derive(Args)]
pub struct GraphArgs {
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub case: CaseArgs,
}

#[derive(Args)]
pub struct GenArgs {
    /// The spec
    pub spec: PathBuf,
    /// The same seed gives the same input [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many cases [default: 1; in a set of tests, 3]
    #[arg(long, value_name = "N")]
    pub cases: Option<usize>,
    /// About how long a side of the grid, or a list, may be [default: 10; in a set of tests, what the ranges allow]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub size: Option<u32>,
    /// Pin or narrow a value of the input, such as R=3 or k=2..4; or replace a `param`
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Keep only cases that meet a condition, such as `solvable` or `(least(t) else 0) > 20`
    #[arg(long = "where", value_name = "CONDITION")]
    pub condition: Option<String>,
    /// Draw many more cases, and keep those whose search expands the most states
    #[arg(long)]
    pub hardest: bool,
    /// With --where, --hardest or a folder, pass over a case whose search needs more states than this
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    pub max_states: u64,
    /// Give up after this long, such as 2s, 500ms or 1m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Give up before using this much memory, such as 512M or 2G [default: half of what is allowed]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<usize>,
    /// How many tests to write into the folder [default: 20]
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u16).range(1..=999))]
    pub tests: Option<u16>,
    /// Write to this file; or a set of tests into this folder, if it is one, ends in `/`, or comes with --tests
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct StressArgs {
    /// The spec
    pub spec: PathBuf,
    /// The program to test and its arguments, after `--`
    #[arg(last = true, value_name = "PROGRAM")]
    pub program: Vec<std::ffi::OsString>,
    /// The seed of the hunt [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How long one run of the program may take
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = duration)]
    pub timeout: Duration,
    /// How far a number with a decimal point may be off, absolutely or relatively [default: one in its last place if the
    /// spec asks about chance, and otherwise the text must match]
    #[arg(long, value_name = "X", value_parser = tolerance)]
    pub tolerance: Option<f64>,
    /// Save the failing input here
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct FmtArgs {
    /// Specs, or folders of specs
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Change nothing, and fail if any file is not formatted
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct NewArgs {
    /// The file to write; `.maze` is added
    pub name: PathBuf,
    /// `inline`, `judge`, `state`, `gridless`, or any bundled problem
    #[arg(long, visible_alias = "template", value_name = "TEMPLATE", default_value = "inline")]
    pub from: String,
}

fn engine_parser() -> impl TypedValueParser<Value = EngineId> {
    PossibleValuesParser::new(engines::names()).try_map(|name| engines::named(&name).ok_or("no such engine"))
}

fn switch_parser() -> impl TypedValueParser<Value = Switch> {
    let named = |name: String| Switch::all().find(|switch| switch.name() == name).ok_or("no such rule");
    PossibleValuesParser::new(Switch::all().map(Switch::name)).try_map(named)
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Searching")]
pub struct SearchArgs {
    /// Replace a `param`; with `run`, a range such as k=2..10 tries each value
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Use this engine, and only the pruning rules that the spec declares
    #[arg(long, value_name = "NAME", value_parser = engine_parser())]
    pub engine: Option<EngineId>,
    /// Use this back end
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub backend: Backend,
    /// Switch a pruning rule off, or all of them
    #[arg(long, value_name = "RULE", num_args = 0..=1, default_missing_value = "all", value_delimiter = ',', value_parser = switch_parser())]
    pub no_prune: Vec<Switch>,
    /// How many cases to solve at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Give up after this long, such as 2s, 500ms or 1m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Give up before using this much memory, such as 512M or 2G [default: half of what is allowed]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<usize>,
    /// Give up once a search has expanded this many states
    #[arg(long, value_name = "N")]
    pub max_states: Option<u64>,
    /// Treat warnings as errors, and hold the input to its ranges and requirements
    #[arg(long)]
    pub strict: bool,
    /// Print the engine, the states and what each rule cut to standard error
    #[arg(long)]
    pub stats: bool,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
}

impl SearchArgs {
    /// The time limit runs from this call.
    pub fn options(&self) -> Options {
        let budget = self.time_limit.into_iter().fold(Budget::default(), Budget::time);
        let budget = self
            .max_states
            .into_iter()
            .fold(self.memory_limit.into_iter().fold(budget, Budget::memory), Budget::states);
        let rigour = if self.strict { Rigour::Strict } else { Rigour::Lenient };
        Options {
            named_engine: self.engine,
            backend: self.backend,
            switched_off: self.no_prune.clone(),
            budget,
            rigour,
            ..Options::default()
        }
    }
}

/// The ends of `2..10`.
pub fn int_range(text: &str) -> Option<(i64, i64)> {
    let (low, high) = text.split_once("..")?;
    Some((low.trim().parse().ok()?, high.trim().parse().ok()?))
}

pub fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, value)| !name.trim().is_empty() && !value.trim().is_empty())
        .ok_or("write it like k=3")?;
    Ok((name.trim().to_string(), value.trim().to_string()))
}

/// A number and the unit after it.
fn quantity(text: &str) -> Option<(f64, String)> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    Some((number.trim().parse().ok().filter(|number| *number >= 0.0)?, unit.to_lowercase()))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = quantity(text).and_then(|(number, unit)| {
        Some(
            number
                * [("", 1.0), ("s", 1.0), ("ms", 1e-3), ("m", 60.0), ("min", 60.0), ("h", 3600.0)]
                    .iter()
                    .find(|known| known.0 == unit)?
                    .1,
        )
    });
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| "write it like 2s, 500ms or 1m".to_string())
}

fn size(text: &str) -> Result<usize, String> {
    let power = |unit: &str| {
        ["", "k", "m", "g", "t"].iter().position(|known| *known == unit.trim_end_matches("ib").trim_end_matches('b'))
    };
    quantity(text)
        .and_then(|(number, unit)| Some((number * 1024f64.powi(power(&unit)? as i32)) as usize))
        .ok_or_else(|| "write it like 512M or 2G".to_string())
}

fn tolerance(text: &str) -> Result<f64, String> {
    let tolerance = text.parse().ok().filter(|tolerance: &f64| (0.0..f64::INFINITY).contains(tolerance));
    tolerance.ok_or_else(|| "give a number from 0 up, such as 1e-6".to_string())
}
