//! The first values of the variables that start as `any`.

use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;
use crate::limits::COLLECTION_ITEMS;
use crate::value::Value;

pub struct FreeStarts {
    /// The place of each such variable, and the members of its domain.
    domains: Vec<(usize, Vec<Value>)>,
    /// In how many ways they can be chosen.
    pub count: usize,
}

impl FreeStarts {
    #[inline]
    pub fn of(instance: &Instance) -> Result<Self, Stop> {
        let mut free = FreeStarts { domains: vec![], count: 1 };
        for (index, variable) in instance.program.rules.variables.iter().enumerate() {
            let Some(domain) = variable.domain.as_ref().filter(|_| variable.starts_anywhere) else { continue };
            let domain = instance.with_eval(|eval| eval.collection(domain))?;
            free.count = free.count.saturating_mul(domain.size());
            if free.count > COLLECTION_ITEMS {
                let message = format!("there are more starts than the limit of {COLLECTION_ITEMS}");
                let error =
                    Diagnostic::error(Code::TooLarge, message).label(variable.span, "this starts from every member");
                return Err(error.advise("narrow the domain").into());
            }
            instance.budget.reserve(domain.size() * size_of::<Value>())?;
            free.domains.push((index, domain.members().collect()));
        }
        Ok(free)
    }

    /// Sets the variables to one of the ways. Those are in ascending order, with the last variable changing fastest.
    #[inline]
    pub fn choose(&self, mut way: usize, variables: &mut [Value]) {
        for (index, members) in self.domains.iter().rev() {
            variables[*index] = members[way % members.len()].clone();
            way /= members.len();
        }
    }
}
