//! Random choices that are kept as a tree, so that they can be made again, and made simpler.
//!
//! 0 is the simplest outcome of every draw, and a part with no choices draws only 0. So a failure is shrunk by cutting
//! its tree down, whatever the choices were for.

use fastrand::Rng;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    draws: Vec<u32>,
    parts: Vec<Choices>,
}

#[derive(Default)]
struct Part {
    given: Choices,
    made: Choices,
}

pub struct Dice {
    /// `None` while choices are made again.
    random: Option<Rng>,
    current: Part,
    enclosing: Vec<Part>,
}

impl Dice {
    pub fn random(seed: u64) -> Self {
        Dice { random: Some(Rng::with_seed(seed)), current: Part::default(), enclosing: vec![] }
    }

    pub fn repeating(choices: &Choices) -> Self {
        Dice { random: None, current: Part { given: choices.clone(), made: Choices::default() }, enclosing: vec![] }
    }

    pub fn into_choices(self) -> Choices {
        self.current.made
    }

    pub fn below(&mut self, count: usize) -> usize {
        let Part { given, made } = &mut self.current;
        let draw = match &mut self.random {
            Some(random) => random.u32(..count as u32),
            None => given.draws.get(made.draws.len()).map_or(0, |draw| draw % count as u32),
        };
        made.draws.push(draw);
        draw as usize
    }

    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) >= 100 - percent
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn weighted<T: Clone>(&mut self, options: &[(usize, T)]) -> T {
        let mut draw = self.below(options.iter().map(|option| option.0).sum());
        for (weight, option) in options {
            if draw < *weight {
                return option.clone();
            }
            draw -= weight;
        }
        unreachable!("the draw is below the sum of the weights")
    }

    pub fn enter(&mut self) {
        let Part { given, made } = &mut self.current;
        let given = given.parts.get_mut(made.parts.len()).map(std::mem::take).unwrap_or_default();
        self.enclosing.push(std::mem::replace(&mut self.current, Part { given, made: Choices::default() }));
    }

    pub fn leave(&mut self) {
        let inner = std::mem::replace(&mut self.current, self.enclosing.pop().unwrap());
        self.current.made.parts.push(inner.made);
    }
}

impl Choices {
    fn at(&mut self, path: &[usize]) -> &mut Choices {
        path.iter().fold(self, |part, &index| &mut part.parts[index])
    }

    fn simpler(&self) -> Vec<Choices> {
        let mut simpler = vec![Choices::default()];
        simpler.extend(self.parts.iter().cloned());
        for (index, &draw) in self.draws.iter().enumerate() {
            for lower in [0, draw / 2, draw.saturating_sub(1)] {
                let mut lowered = self.clone();
                lowered.draws[index] = lower;
                simpler.push(lowered);
            }
        }
        simpler.dedup();
        simpler.retain(|other| other != self);
        simpler
    }

    /// Goes through the tree until nothing helps. `is_better` must accept only what fails too, and is smaller.
    pub fn shrunk(mut self, is_better: &mut dyn FnMut(&Choices) -> bool) -> Choices {
        while self.shrink_at(&mut vec![], is_better) {}
        self
    }

    fn shrink_at(&mut self, path: &mut Vec<usize>, is_better: &mut dyn FnMut(&Choices) -> bool) -> bool {
        let mut has_shrunk = false;
        for simpler in self.at(path).simpler() {
            let before = std::mem::replace(self.at(path), simpler);
            if is_better(self) {
                has_shrunk = true;
                break;
            }
            *self.at(path) = before;
        }
        for index in 0..self.at(path).parts.len() {
            path.push(index);
            has_shrunk |= self.shrink_at(path, is_better);
            path.pop();
        }
        has_shrunk
    }
}
