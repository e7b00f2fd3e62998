//! `mazec run --set k=2..10`: the same input under each value of some parameters, as a table.

use std::io::Read;

use unicode_width::UnicodeWidthStr;

use super::args::RunArgs;
use super::console::{Console, Ended, Exit};
use super::files::{Input, SpecText, cannot};
use super::run::{Outcome, stats_text};
use crate::budget::{Limit, Stop};
use crate::execute::Stats;
use crate::ir::Type;
use crate::options::Options;
use crate::solve::Adviser;

const MOST_VARIANTS: u64 = 100_000;

pub struct Sweep {
    /// Each variant's settings, with the swept ones first.
    variants: Vec<Vec<(String, String)>>,
    swept: Vec<String>,
}

/// The ends of `2..10`.
pub fn int_range(text: &str) -> Option<(i64, i64)> {
    let (low, high) = text.split_once("..")?;
    Some((low.trim().parse().ok()?, high.trim().parse().ok()?))
}

impl Sweep {
    /// `None` unless a parameter that holds a number is set to a range.
    pub fn find(text: &SpecText, settings: &[(String, String)], console: &Console) -> Result<Option<Sweep>, Exit> {
        let Some(Ok(spec)) =
            settings.iter().any(|(_, value)| int_range(value).is_some()).then(|| text.load_quietly(&[]))
        else {
            return Ok(None);
        };
        let is_number = |name: &str| {
            spec.program.constants.iter().any(|constant| {
                constant.name == name && constant.definition.as_ref().is_some_and(|value| value.ty == Type::Int)
            })
        };
        let (swept, fixed): (Vec<_>, Vec<_>) =
            settings.iter().cloned().partition(|(name, value)| int_range(value).is_some() && is_number(name));
        let mut variants = vec![vec![]];
        for (name, (low, high)) in swept.iter().filter_map(|(name, value)| Some((name, int_range(value)?))) {
            if low > high || high.abs_diff(low).saturating_add(1).saturating_mul(variants.len() as u64) > MOST_VARIANTS
            {
                return Err(console.usage(&format!("`--set {name}={low}..{high}` must give at least one variant, and the limit is {MOST_VARIANTS} in all")));
            }
            variants = variants
                .iter()
                .flat_map(|known: &Vec<_>| {
                    (low..=high).map(|value| [known.clone(), vec![(name.clone(), value.to_string())]].concat())
                })
                .collect();
        }
        variants.iter_mut().for_each(|variant| variant.extend(fixed.iter().cloned()));
        Ok((!swept.is_empty()).then(|| Sweep { variants, swept: swept.into_iter().map(|(name, _)| name).collect() }))
    }

    pub fn run(&self, text: &SpecText, args: &RunArgs, options: &Options, console: &Console) -> Ended {
        let first = text.load(&self.variants[0], options, console)?;
        let (mut input, mut bytes) = (Input::of(&first, args.input.as_deref(), console)?, Vec::new());
        input
            .source
            .read_to_end(&mut bytes)
            .map_err(|error| console.fail(&cannot("read", input.name.as_ref(), &error)))?;
        let (mut rows, mut totals, mut failure, mut is_over) = (Vec::new(), Stats::default(), None, false);
        for (index, settings) in self.variants.iter().enumerate() {
            let spec = text
                .load_quietly(settings)
                .map_err(|errors| errors.iter().fold(Exit::Error, |_, error| console.fail(error)))?;
            let (mut cases, swept, mut number) =
                (spec.cases(&input.name, &bytes[..], options), &settings[..self.swept.len()], 0);
            let adviser = Adviser::new(&spec.program);
            while let Some(case) = cases.next().filter(|_| !is_over) {
                cases.take_remarks().iter().filter(|_| index == 0).for_each(|warning| console.report(warning));
                let outcome = Outcome::of(case, &adviser);
                if index == 0 {
                    outcome.advice.iter().for_each(|advice| console.report(advice));
                }
                number += 1;
                totals.absorb(&outcome.stats);
                let answer = match &outcome.lines {
                    Ok(lines) => lines.join(" | "),
                    Err(Stop::Error(error)) => format!("error: {}", error.message()),
                    Err(_) => "unknown".to_string(),
                };
                is_over = matches!(outcome.lines, Err(Stop::Limit(Limit::Time | Limit::Interrupted)));
                if console.is_json && !matches!(outcome.lines, Err(Stop::Error(_))) {
                    let mut object = outcome.to_json(number);
                    object["set"] = swept
                        .iter()
                        .map(|(name, value)| (name.clone(), value.parse::<i64>().ok().into()))
                        .collect::<serde_json::Map<_, _>>()
                        .into();
                    console.json(&object)?;
                }
                let variant =
                    swept.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ");
                failure = failure.or(outcome.lines.err().map(|stop| (stop, variant)));
                rows.push(
                    swept
                        .iter()
                        .map(|(_, value)| value.clone())
                        .chain([number.to_string(), answer])
                        .collect::<Vec<_>>(),
                );
            }
        }
        if !console.is_json {
            self.print_table(rows, console)?;
        }
        if args.search.stats {
            console.note(&stats_text(&totals));
        }
        failure.map_or(Ok(()), |(stop, variant)| {
            let stop = if let Stop::Error(error) = stop { error.note(format!("with {variant}")).into() } else { stop };
            Err(console.stopped(&stop, &format!("the answer with {variant}")))
        })
    }

    fn print_table(&self, mut rows: Vec<Vec<String>>, console: &Console) -> Ended {
        let (case, has_one_case) = (self.swept.len(), rows.iter().all(|row| row[self.swept.len()] == "1"));
        rows.insert(0, self.swept.iter().cloned().chain(["case".to_string(), "output".to_string()]).collect());
        let widths: Vec<usize> =
            (0..=case).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
        rows.iter().try_for_each(|row| {
            let cells = (0..=case)
                .filter(|&column| column < case || !has_one_case)
                .map(|column| format!("{}{}  ", " ".repeat(widths[column] - row[column].width()), row[column]));
            console.line(&(cells.collect::<String>() + &row[case + 1]))
        })
    }
}
