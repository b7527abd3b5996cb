//! Slow questions about the runs, such as what a compiler makes of them. Each is worked out once, on another thread.

use super::Runs;
use crate::open::Options;
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

/// A type whose value takes long to work out. The type is the question, and its value the answer.
pub trait Question: Any + Send + Sized {
    /// For the header, while it is being worked out.
    const DOING: &'static str;

    /// Should give up once `options.cancel` is set.
    fn work_out(runs: &Runs, options: &Options) -> Result<Self>;
}

/// The answer, or why there is none.
pub type Answer<Q> = Result<Rc<Q>, String>;

type Boxed = Box<dyn Any + Send>;

/// A question whose type has been put aside, so that one kind of job serves them all.
#[derive(Clone, Copy)]
pub struct Request {
    question: TypeId,
    pub doing: &'static str,
    pub work_out: fn(&Runs, &Options) -> Result<Boxed>,
}

impl Request {
    pub fn of<Q: Question>() -> Request {
        Request {
            question: TypeId::of::<Q>(),
            doing: Q::DOING,
            work_out: |runs, options| Ok(Box::new(Q::work_out(runs, options)?)),
        }
    }
}

#[derive(Default)]
pub struct Answers(RefCell<FxHashMap<TypeId, Answer<dyn Any>>>);

impl Answers {
    /// `None` until it has been worked out.
    pub fn get<Q: Question>(&self) -> Option<Answer<Q>> {
        match self.0.borrow().get(&TypeId::of::<Q>())?.clone() {
            Ok(answer) => answer.downcast().ok().map(Ok),
            Err(why) => Some(Err(why)),
        }
    }

    pub fn has(&self, request: Request) -> bool {
        self.0.borrow().contains_key(&request.question)
    }

    pub fn record(&self, request: Request, answer: Result<Boxed, String>) {
        let answer = answer.map(|boxed| Rc::<dyn Any>::from(boxed as Box<dyn Any>));
        self.0.borrow_mut().insert(request.question, answer);
    }

    /// So that they are tried again.
    pub fn forget_failures(&self) {
        self.0.borrow_mut().retain(|_, answer| answer.is_ok());
    }
}
