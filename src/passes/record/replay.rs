use super::Trace;
use crate::mir::Function;

/// A function at some moment of a run. Moving it costs only the edits in between.
#[derive(Clone)]
pub struct Replay {
    function: Function,
    applied: usize,
}

impl Replay {
    pub fn at_end(trace: &Trace) -> Replay {
        Replay {
            function: trace.function.clone(),
            applied: trace.edits.len(),
        }
    }

    pub fn at_start(trace: &Trace) -> Replay {
        let mut replay = Replay::at_end(trace);
        replay.seek(trace, 0);
        replay
    }

    /// The function once this many edits have been made.
    pub fn seek(&mut self, trace: &Trace, applied: usize) -> &Function {
        if applied < self.applied {
            for edit in trace.edits[applied..self.applied].iter().rev() {
                edit.undo(&mut self.function);
            }
        } else {
            for edit in &trace.edits[self.applied..applied] {
                edit.apply(&mut self.function);
            }
        }
        self.applied = applied;
        &self.function
    }

    pub fn function(&self) -> &Function {
        &self.function
    }

    pub fn into_function(self) -> Function {
        self.function
    }

    pub fn applied(&self) -> usize {
        self.applied
    }
}
