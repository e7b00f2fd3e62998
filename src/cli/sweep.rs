//! `mazec run --set k=2..10`: the same input under each value of some parameters, as a table.

use unicode_width::UnicodeWidthStr;

use super::args::{RunArgs, int_range};
use super::console::{Console, Ended, Exit};
use super::files::{Input, SpecText};
use super::json;
use super::outcome::{Outcome, stats_text};
use crate::budget::{Limit, Stop};
use crate::execute::Stats;
use crate::ir::Type;
use crate::options::Options;
use crate::solve::{Adviser, Spec};

const MOST_VARIANTS: u64 = 100_000;

pub struct Sweep {
    /// Never empty.
    variants: Vec<Variant>,
    /// The settings that are the same in every variant.
    fixed: Vec<(String, String)>,
}

/// A value for each swept parameter.
#[derive(Default)]
struct Variant(Vec<(String, i64)>);

impl Variant {
    fn with(&self, name: &str, value: i64) -> Variant {
        let mut values = self.0.clone();
        values.push((name.to_string(), value));
        Variant(values)
    }

    /// "k = 2, n = 5".
    fn text(&self) -> String {
        let parts: Vec<String> = self.0.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        parts.join(", ")
    }
}

/// One case under one variant.
struct Row<'a> {
    variant: &'a Variant,
    case: usize,
    answer: String,
}

fn holds_a_number(spec: &Spec, name: &str) -> bool {
    let mut named = spec.program.constants.iter().filter(|constant| constant.name == name);
    named.any(|constant| constant.definition.as_ref().is_some_and(|value| value.ty == Type::Int))
}

fn answer_text(outcome: &Outcome) -> String {
    match &outcome.lines {
        Ok(lines) => lines.join(" | "),
        Err(Stop::Error(error)) => format!("error: {}", error.message()),
        Err(_) => "unknown".to_string(),
    }
}

impl Sweep {
    /// `None` unless a parameter that holds a number is set to a range.
    pub fn find(text: &SpecText, settings: &[(String, String)], console: &Console) -> Result<Option<Sweep>, Exit> {
        if !settings.iter().any(|(_, value)| int_range(value).is_some()) {
            return Ok(None);
        }
        let Ok(spec) = text.load_quietly(&[]) else { return Ok(None) };
        let mut sweep = Sweep { variants: vec![Variant::default()], fixed: vec![] };
        for (name, value) in settings {
            match int_range(value) {
                Some((low, high)) if holds_a_number(&spec, name) => sweep.vary(name, low, high, console)?,
                _ => sweep.fixed.push((name.clone(), value.clone())),
            }
        }
        Ok(if sweep.fixed.len() < settings.len() { Some(sweep) } else { None })
    }

    fn vary(&mut self, name: &str, low: i64, high: i64, console: &Console) -> Ended {
        let count = high.abs_diff(low).saturating_add(1).saturating_mul(self.variants.len() as u64);
        if low > high || count > MOST_VARIANTS {
            return Err(console.usage(&format!(
                "`--set {name}={low}..{high}` must give at least one variant, and the limit is {MOST_VARIANTS} in all"
            )));
        }
        let varied = self.variants.iter().flat_map(|known| (low..=high).map(|value| known.with(name, value)));
        self.variants = varied.collect();
        Ok(())
    }

    fn settings(&self, variant: &Variant) -> Vec<(String, String)> {
        let swept = variant.0.iter().map(|(name, value)| (name.clone(), value.to_string()));
        swept.chain(self.fixed.iter().cloned()).collect()
    }

    fn load(&self, text: &SpecText, variant: &Variant, console: &Console) -> Result<Spec, Exit> {
        text.load_quietly(&self.settings(variant)).map_err(|errors| {
            let mut exit = Exit::Error;
            for error in &errors {
                exit = console.fail(error);
            }
            exit
        })
    }

    pub fn run(&self, text: &SpecText, args: &RunArgs, options: &Options, console: &Console) -> Ended {
        let first = text.load(&self.settings(&self.variants[0]), options, console)?;
        let input = Input::of(&first, &args.input, console)?.keep(console)?;
        let mut rows = Vec::new();
        let mut totals = Stats::default();
        let mut first_failure = None;
        'variants: for (index, variant) in self.variants.iter().enumerate() {
            let spec = self.load(text, variant, console)?;
            let adviser = Adviser::new(&spec.program);
            let mut cases = spec.cases_in(input.files(), options);
            for number in 1.. {
                let Some(case) = cases.next() else { break };
                // The other variants would only say the same again.
                if index == 0 {
                    cases.take_remarks().iter().for_each(|remark| console.report(remark));
                }
                let outcome = Outcome::of(case, &adviser, true);
                if index == 0 {
                    outcome.advice.iter().for_each(|advice| console.report(advice));
                }
                totals.absorb(&outcome.stats);
                if console.is_json && !matches!(outcome.lines, Err(Stop::Error(_))) {
                    console.json(&json::Case { set: Some(json::Object(&variant.0)), ..outcome.to_json(number) })?;
                }
                rows.push(Row { variant, case: number, answer: answer_text(&outcome) });
                let Err(stop) = outcome.lines else { continue };
                let ends_the_sweep = matches!(stop, Stop::Limit(Limit::Time | Limit::Interrupted));
                first_failure.get_or_insert((stop, variant));
                if ends_the_sweep {
                    break 'variants;
                }
            }
        }
        if !console.is_json {
            self.print_table(&rows, console)?;
        }
        if args.search.stats {
            console.note(&stats_text(&totals));
        }
        let Some((stop, variant)) = first_failure else { return Ok(()) };
        let stop = match stop {
            Stop::Error(error) => error.note(format!("with {}", variant.text())).into(),
            limit => limit,
        };
        Err(console.stopped(&stop, &format!("the answer with {}", variant.text())))
    }

    fn print_table(&self, rows: &[Row], console: &Console) -> Ended {
        // Each column is its heading and then its entries.
        let mut columns: Vec<Vec<String>> = Vec::new();
        for (index, (name, _)) in self.variants[0].0.iter().enumerate() {
            columns.push(column(name, rows.iter().map(|row| row.variant.0[index].1)));
        }
        if rows.iter().any(|row| row.case > 1) {
            columns.push(column("case", rows.iter().map(|row| row.case)));
        }
        columns.iter_mut().for_each(|column| align_right(column));
        columns.push(column("output", rows.iter().map(|row| &row.answer)));
        for line in 0..=rows.len() {
            let entries: Vec<&str> = columns.iter().map(|column| column[line].as_str()).collect();
            console.line(&entries.join("  "))?;
        }
        Ok(())
    }
}

fn column(heading: &str, entries: impl Iterator<Item = impl ToString>) -> Vec<String> {
    std::iter::once(heading.to_string()).chain(entries.map(|entry| entry.to_string())).collect()
}

fn align_right(column: &mut [String]) {
    let width = column.iter().map(|entry| entry.width()).max().unwrap_or(0);
    for entry in column {
        entry.insert_str(0, &" ".repeat(width - entry.width()));
    }
}
