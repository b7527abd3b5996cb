//! What a lesson is made of.

use super::lanes::Figure;
use crate::ui::panes::{Spec, pipeline};

pub struct Lesson {
    pub title: &'static str,
    pub sample: &'static str,
    pub pages: &'static [Page],
}

/// Where in the pass a page is.
#[derive(Clone, Copy)]
pub enum Moment {
    Input,
    /// After the decision with this id, or before it while its question is open.
    At(&'static str),
    End,
    /// In the pipeline, after the last run of this pass.
    After(&'static str),
}

/// What stands above a page's text.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// The MIR under LLVM's rule.
    Code,
    BothSides,
    Pane(&'static Spec),
    /// All of it, taking keys as usual.
    Explorer,
}

pub struct Answer {
    pub words: &'static str,
    /// It is right if the trace has this verdict.
    pub verdict: &'static str,
}

/// A remark beside each line that holds a text.
pub struct Remark {
    pub on: &'static str,
    pub says: &'static str,
}

pub struct Page {
    pub moment: Moment,
    pub view: View,
    /// What is on the right, as `--beside` spells it.
    pub beside: Option<&'static str>,
    pub text: &'static str,
    pub figure: Option<Figure>,
    pub remarks: &'static [Remark],
    pub answers: &'static [Answer],
    /// For the answer, where the pass's own explanation uses words that come later.
    pub reason: Option<&'static str>,
}

pub const fn lesson(title: &'static str, sample: &'static str, pages: &'static [Page]) -> Lesson {
    Lesson {
        title,
        sample,
        pages,
    }
}

pub const fn answer(words: &'static str, verdict: &'static str) -> Answer {
    Answer { words, verdict }
}

pub const fn remark(on: &'static str, says: &'static str) -> Remark {
    Remark { on, says }
}

pub const fn tell(moment: Moment, text: &'static str) -> Page {
    Page {
        moment,
        view: View::Code,
        beside: None,
        text,
        figure: None,
        remarks: &[],
        answers: &[],
        reason: None,
    }
}

/// On the pipeline of a sample that is a log.
pub const fn after(pass: &'static str, text: &'static str) -> Page {
    // With LLVM's rule on both sides, nothing needs compiling.
    let page = tell(Moment::After(pass), text).beside("llvm22");
    page.showing(View::Pane(&pipeline::SPEC))
}

pub const fn ask(id: &'static str, text: &'static str, answers: &'static [Answer]) -> Page {
    Page {
        answers,
        ..tell(Moment::At(id), text)
    }
}

impl Page {
    pub const fn drawing(self, figure: Figure) -> Page {
        Page {
            figure: Some(figure),
            ..self
        }
    }

    pub const fn showing(self, view: View) -> Page {
        Page { view, ..self }
    }

    pub const fn beside(self, other: &'static str) -> Page {
        Page {
            beside: Some(other),
            ..self.showing(View::BothSides)
        }
    }

    pub const fn remarking(self, remarks: &'static [Remark]) -> Page {
        Page { remarks, ..self }
    }

    pub const fn because(self, reason: &'static str) -> Page {
        Page {
            reason: Some(reason),
            ..self
        }
    }
}
