//! Reads an answer, and the variables and costs along a route, as values and not as text.

use std::error::Error;

use mazec::{Options, OwnedCase, Spec, Value};

/// Two jugs. The cost is the water drawn, and then the number of moves.
const JUGS: &str = "
    input { read wanted }
    state small in 0..3 = 0
    state large in 0..5 = 0
    move fill { costs [5 - large, 1]; large = 5 }
    move drain { costs [0, 1]; small = 0 }
    move pour {
      costs [0, 1]
      let amount = min(large, 3 - small)
      large = large - amount
      small = small + amount
    }
    goal when large == wanted
    output solvable
";

fn read(input: &str) -> Result<OwnedCase, Box<dyn Error>> {
    let spec = Spec::new("jugs.maze", JUGS)?;
    Ok(spec.case(input, &Options::default())?.into_owned())
}

fn main() -> Result<(), Box<dyn Error>> {
    let owned = read("4")?;
    let case = owned.as_case();
    let answer = case.answer();
    for remark in case.warnings().iter().chain(&case.advice()) {
        eprintln!("{remark}");
    }
    if answer?.values() == [Value::Bool(true)]
        && let Some(route) = case.best_route()?
    {
        for step in &route.steps {
            let variables: Vec<(&str, Value)> = step.variables().collect();
            println!("{}: {variables:?}, for {:?}", step.name, &step.cost.items()[..2]);
        }
    }
    Ok(())
}
