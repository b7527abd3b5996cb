//! Which versions of LLVM have something, and which do not.

/// Each list is in order. A version that gave no answer is in none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub with: Vec<u32>,
    pub without: Vec<u32>,
    /// They lack it, but have another error.
    pub otherwise_broken: Vec<u32>,
}

impl History {
    /// From each version that gave an answer, and whether it has the thing.
    pub fn of(answers: impl IntoIterator<Item = (u32, bool)>) -> History {
        let mut history = History::default();
        for (major, has_it) in answers {
            if has_it {
                history.with.push(major);
            } else {
                history.without.push(major);
            }
        }
        history.with.sort_unstable();
        history.without.sort_unstable();
        history
    }

    pub fn is_fixed(&self) -> bool {
        self.fixed_by().is_some()
    }

    /// The first version without it that is later than all those with it.
    pub fn fixed_by(&self) -> Option<u32> {
        let last = self.with.last()?;
        self.without.iter().copied().find(|major| major > last)
    }
}

/// What sets versions apart. The gravest thing comes first, and only that is told.
pub enum Trend {
    Broken(History),
    Costlier(History),
    /// These give different results, none worse than another.
    Different(Vec<u32>),
    Alike(Vec<u32>),
}

/// Versions that give the same result.
pub struct Standing {
    pub majors: Vec<u32>,
    pub is_broken: bool,
    pub cost: Option<u32>,
}

impl Trend {
    /// Only versions that gave an answer have a standing.
    pub fn of(standings: &[Standing]) -> Trend {
        let history = |has_it: &dyn Fn(&Standing) -> bool| {
            let mut answers = Vec::new();
            for standing in standings {
                answers.extend(
                    standing
                        .majors
                        .iter()
                        .map(|&major| (major, has_it(standing))),
                );
            }
            History::of(answers)
        };
        let broken = history(&|standing| standing.is_broken);
        let least = standings.iter().filter_map(|standing| standing.cost).min();
        let costlier = history(&|standing| standing.cost > least);
        if !broken.with.is_empty() {
            Trend::Broken(broken)
        } else if !costlier.with.is_empty() {
            Trend::Costlier(costlier)
        } else if standings.len() > 1 {
            Trend::Different(broken.without)
        } else {
            Trend::Alike(broken.without)
        }
    }
}
