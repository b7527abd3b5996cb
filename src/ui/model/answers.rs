//! Slow questions, such as what a compiler makes of a run. Each is worked out once, on another thread.

use super::{Model, Run, Runs};
use crate::analysis::Side;
use crate::open::Options;
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A type whose value takes long to work out from both runs. The type is the question, and its value the answer.
pub trait Question: Any + Send + Sync + Sized {
    /// For the header, while it is being worked out.
    const DOING: &'static str;

    /// Should give up once `options.cancel` is set.
    fn work_out(runs: &Runs, options: &Options) -> Result<Self>;
}

/// A question about one run. Its answer stays with the run when the other side changes.
pub trait RunQuestion: Any + Send + Sync + Sized {
    const DOING: &'static str;

    /// `so_far` takes a part of the answer, to show until there is more.
    fn work_out(run: &Run, options: &Options, so_far: &(dyn Fn(Self) + Sync)) -> Result<Self>;
}

/// The answer, or why there is none.
pub type Answer<Q> = Result<Arc<Q>, String>;

pub type AnyAnswer = Arc<dyn Any + Send + Sync>;

/// A question whose type has been put aside, so that one kind of job serves them all.
#[derive(Clone, Copy)]
pub struct Request {
    question: TypeId,
    /// `None` if it is about both.
    side: Option<Side>,
    pub doing: &'static str,
    work_out: fn(Side, &Runs, &Options) -> Result<AnyAnswer>,
}

impl Request {
    pub fn of<Q: Question>() -> Request {
        Request {
            question: TypeId::of::<Q>(),
            side: None,
            doing: Q::DOING,
            work_out: |_, runs, options| Ok(Arc::new(Q::work_out(runs, options)?)),
        }
    }

    pub fn about<Q: RunQuestion>(side: Side) -> Request {
        Request {
            question: TypeId::of::<Q>(),
            side: Some(side),
            doing: Q::DOING,
            work_out: |side, runs, options| {
                let run = &runs[side];
                let so_far = |part: Q| run.answers.record_part(Arc::new(part));
                Ok(Arc::new(Q::work_out(run, options, &so_far)?))
            },
        }
    }

    pub fn work_out(self, runs: &Runs, options: &Options) -> Result<AnyAnswer> {
        (self.work_out)(self.side.unwrap_or_default(), runs, options)
    }

    /// Where its answer goes.
    pub fn slot(self, model: &Model) -> Slot {
        let answers = match self.side {
            Some(side) => &model.runs[side].answers,
            None => &model.answers,
        };
        Slot {
            answers: answers.clone(),
            question: self.question,
        }
    }
}

/// The place of one answer.
pub struct Slot {
    answers: Arc<Answers>,
    question: TypeId,
}

impl PartialEq for Slot {
    fn eq(&self, other: &Slot) -> bool {
        self.question == other.question && Arc::ptr_eq(&self.answers, &other.answers)
    }
}

impl Slot {
    pub fn is_filled(&self) -> bool {
        self.answers.known().whole.contains_key(&self.question)
    }

    pub fn fill(&self, answer: Result<AnyAnswer, String>) {
        self.answers.known().whole.insert(self.question, answer);
        self.answers.news.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether it belongs to this model or to one of its runs.
    pub fn is_in(&self, model: &Model) -> bool {
        let mut all = model.all_answers();
        all.any(|answers| Arc::ptr_eq(answers, &self.answers))
    }
}

#[derive(Default)]
pub struct Answers {
    known: Mutex<Known>,
    news: AtomicU64,
}

#[derive(Default)]
struct Known {
    whole: FxHashMap<TypeId, Result<AnyAnswer, String>>,
    parts: FxHashMap<TypeId, AnyAnswer>,
}

impl Answers {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` until it has been worked out.
    pub fn get<Q: Any + Send + Sync>(&self) -> Option<Answer<Q>> {
        match self.known().whole.get(&TypeId::of::<Q>())?.clone() {
            Ok(answer) => answer.downcast().ok().map(Ok),
            Err(why) => Some(Err(why)),
        }
    }

    /// The answer, or as much of it as there is.
    pub fn so_far<Q: Any + Send + Sync>(&self) -> Option<Arc<Q>> {
        if let Some(Ok(whole)) = self.get() {
            return Some(whole);
        }
        let part = self.known().parts.get(&TypeId::of::<Q>())?.clone();
        part.downcast().ok()
    }

    fn record_part<Q: Any + Send + Sync>(&self, part: Arc<Q>) {
        self.known().parts.insert(TypeId::of::<Q>(), part);
        self.news.fetch_add(1, Ordering::Relaxed);
    }
}

impl Model {
    fn all_answers(&self) -> impl Iterator<Item = &Arc<Answers>> {
        let of_runs = self.runs.iter().map(|run| &run.answers);
        of_runs.chain([&self.answers])
    }

    /// A number that grows whenever an answer does.
    pub fn news(&self) -> u64 {
        let counts = self.all_answers().map(|answers| &answers.news);
        counts.map(|news| news.load(Ordering::Relaxed)).sum()
    }

    /// So that they are tried again.
    pub fn forget_failures(&self) {
        for answers in self.all_answers() {
            answers.known().whole.retain(|_, answer| answer.is_ok());
            answers.news.fetch_add(1, Ordering::Relaxed);
        }
    }
}
