//! Types.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Fits wherever it is put: `none`, a member of `{}`, or something already reported as wrong.
    Any,
    Int,
    /// The answer to a question about chance, or what is worked out from one.
    Real,
    Bool,
    Glyph,
    Text,
    Cell,
    /// A number or a string, which can only be printed.
    Printable,
    Set(Arc<Type>),
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    /// A value of a map that `group` made: a list, which is empty for a missing key.
    Group(Arc<Type>),
    Record(Arc<Vec<(String, Type)>>),
}

impl Type {
    pub fn set(member: Type) -> Type {
        Type::Set(Arc::new(member))
    }

    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new(key), Arc::new(value))
    }

    /// The type that both have, if there is one.
    pub fn unify(&self, other: &Type) -> Option<Type> {
        match (self, other) {
            (Type::Any, known) | (known, Type::Any) => Some(known.clone()),
            _ if self.is_shared_with(other) => Some(self.clone()),
            (Type::Set(a), Type::Set(b)) => Some(Type::set(a.unify(b)?)),
            (Type::List(a), Type::List(b)) => Some(Type::list(a.unify(b)?)),
            (Type::Group(a), Type::Group(b)) => Some(Type::Group(a.unify(b)?.into())),
            (Type::Map(k, a), Type::Map(l, b)) => Some(Type::map(k.unify(l)?, a.unify(b)?)),
            _ => (self == other).then(|| self.clone()),
        }
    }

    fn is_shared_with(&self, other: &Type) -> bool {
        matches!((self, other), (Type::Map(k, a), Type::Map(l, b)) if Arc::ptr_eq(k, l) && Arc::ptr_eq(a, b))
    }

    /// What a loop over a value of this type runs through.
    pub fn member(&self) -> Option<Type> {
        match self {
            Type::Any => Some(Type::Any),
            Type::Set(member) | Type::List(member) | Type::Group(member) | Type::Map(member, _) => {
                Some((**member).clone())
            }
            _ => None,
        }
    }

    pub fn holds_a_real(&self) -> bool {
        match self {
            Type::Real => true,
            Type::Set(inner) | Type::List(inner) | Type::Group(inner) => inner.holds_a_real(),
            Type::Map(key, value) => key.holds_a_real() || value.holds_a_real(),
            _ => false,
        }
    }

    /// Whether writing the type out would take more than `budget` words. Nested maps can double at each level.
    pub fn exceeds(&self, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return true };
        *budget = left;
        match self {
            Type::Set(inner) | Type::List(inner) | Type::Group(inner) => inner.exceeds(budget),
            Type::Map(key, value) => key.exceeds(budget) || value.exceeds(budget),
            _ => false,
        }
    }

    fn plural(&self) -> String {
        match self {
            Type::Any | Type::Printable => "values".to_string(),
            Type::Set(member) => format!("sets of {}", member.plural()),
            Type::List(item) => format!("lists of {}", item.plural()),
            Type::Group(item) => format!("groups of {}", item.plural()),
            Type::Map(..) => "maps".to_string(),
            Type::Record(_) => "records".to_string(),
            _ => format!("{}s", &self.to_string()[2..]),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Any => f.write_str("a value"),
            Type::Int => f.write_str("a number"),
            Type::Real => f.write_str("a real number"),
            Type::Bool => f.write_str("a condition"),
            Type::Glyph => f.write_str("a glyph"),
            Type::Text => f.write_str("a string"),
            Type::Cell => f.write_str("a cell"),
            Type::Printable => f.write_str("a number or a string"),
            Type::Set(member) => write!(f, "a set of {}", member.plural()),
            Type::List(item) | Type::Group(item) => write!(f, "a list of {}", item.plural()),
            Type::Map(key, value) => write!(f, "a map from {} to {}", key.plural(), value.plural()),
            Type::Record(fields) => {
                write!(f, "a record of {}", fields.iter().map(|field| field.0.as_str()).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
