//! The one list of commands. It drives dispatch, the palette, the footer, the help and a test of `docs/keys.md`.

use super::keys::Key;
use super::model::Advised;
use super::panes::{PANES, Spec};
use super::selection::{Depth, Selection};
use crate::passes::Kind;
use crossterm::event::KeyEvent;
use std::sync::LazyLock;

pub struct Command {
    /// The heading that it stands under in the help.
    pub group: &'static str,
    pub key: Key,
    pub deed: Deed,
    /// Whether it has anything to act on. One that has not says so when it is run.
    pub applies: fn(&Selection) -> bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    Act(Action),
    /// Opens a pane, or closes it.
    Toggle(&'static Spec),
    /// One of a pane's own keys, which goes before all others while the pane has the focus.
    Press(&'static Spec),
}

macro_rules! commands {
    ($($group:literal: $($keys:literal $action:ident $name:literal $applies:ident $effect:literal)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Action {
            $($($action,)*)*
        }

        fn actions() -> Vec<Command> {
            vec![$($(Command {
                group: $group,
                key: Key::new($keys, $name, $effect),
                deed: Deed::Act(Action::$action),
                applies: $applies,
            },)*)*]
        }
    };
}

commands! {
    "Find a command":
        ":" Palette "commands" always "Find a command, or go to a decision by its id or number"
        "?" Help "help" always "Help";
    "The three depths":
        "1" ShowSummary "summary" always "The summary: what the final loops cost, why, and what helps"
        "2" ShowPipeline "pipeline" always "The pipeline: what each pass does to the function"
        "3" ShowDecisions "decisions" always "The decisions of the pass that mirstep runs";
    "Step":
        "→ l" Next "next" always "Next decision"
        "← h" Previous "back" always "Previous decision"
        "g Home" First "first" always "The input, before the first decision"
        "G End" Last "last" always "Last decision"
        "]" NextPhase "phase" always "Next phase"
        "[" PreviousPhase "previous phase" always "Start of this phase, or the previous one"
        "i" StepInto "into" has_sub_steps "Into the sub-steps, or open a fold of decisions"
        "o" StepOver "over" is_in_sub_steps "Over the remaining sub-steps"
        "d" NextDifference "difference" sides_differ "Next sort of difference between the sides"
        "D" PreviousDifference "previous difference" sides_differ "Previous sort of difference"
        "B" Breakpoint "breakpoint" always "Set or remove a breakpoint on a register, opcode, block or kind"
        "c" Continue "continue" always "Continue to the next breakpoint"
        "C" ContinueBackwards "continue back" always "Continue backwards";
    "Ask":
        "w" Why "why" is_on_register "Why is this register in this bank?"
        "b" Blame "who wrote" is_on_instruction "Which decision wrote this line, and what was it before?"
        "s" Evidence "evidence" is_at_choice "Which instructions and siblings made this score?"
        "x" Waterfall "waterfall" has_waterfall "What forced this waterfall loop?"
        "f" Flip "flip" is_at_choice "What if? Flip this verdict, or undo the flip"
        "e" Explain "explain" always "Explain the word under the cursor, and those in the explanation";
    "Move":
        "↓ j" Down "down" always "Cursor down"
        "↑ k" Up "up" always "Cursor up"
        "PgDn Space" PageDown "page down" always "Page down"
        "PgUp" PageUp "page up" always "Page up"
        "." NextWord "next word" always "Next word on the line"
        "," PreviousWord "previous word" always "Previous word on the line"
        "L Shift-→" ScrollRight "scroll right" always "Scroll right"
        "H Shift-←" ScrollLeft "scroll left" always "Scroll left"
        "Tab" NextPane "switch" always "Next pane, or the other side"
        "Shift-Tab" PreviousPane "previous pane" always "Previous pane"
        "Enter" Open "open" always "Go to the register's definition, or to what the selected row leads to"
        "u" NextUse "use" is_on_register "Go to the register's next use"
        "Backspace" JumpBack "jump back" has_jumped "Back to before the last jump"
        "/" Search "search" always "Search the MIR, or the decisions when they have the focus"
        "n" NextMatch "next match" always "Next match"
        "N" PreviousMatch "previous match" always "Previous match";
    "See":
        "v" Overview "overview" always "Overview: the result, and what is worth a look"
        "W" WholeExplanation "whole explanation" always "The whole explanation, and the whole of the cursor's line"
        "F" Filter "filter" always "Filter the decisions"
        "z" FoldRuns "fold runs" always "Fold runs of like decisions, or unfold the runs of like moves in the assembly"
        "U" FoldIdle "unfold" always "Unfold or fold the decisions that change nothing"
        "Z" FoldLines "fold lines" always "Fold or unfold the lines between the edits"
        "=" Zoom "zoom" always "One side or both; in an opened pane, the whole screen"
        "" ShowDebugInfo "debug info" always "Show or hide DBG_VALUE and debug-location";
    "Choose":
        "p" PickFunction "function" has_other_functions "Pick the function"
        "r" PickLeft "left side" always "Pick the compile on the left: a rule, a flag, a compiler or a build"
        "R" PickRight "right side" always "Pick the compile on the right"
        "V" Verify "verify" always "Ask llc whether it agrees"
        "" CheckFinal "check final" always "Run the final code and compare it with the IR, as check --final does"
        "" Execute "exec" always "Run the function with a seed or arguments of your own, as exec does"
        "K" WriteAdvice "write" has_advice "Write the kernel with the best or a chosen change to a folder, as advise --write does"
        "S" Save "save" always "Save a report, a lit test or the MIR"
        "Ctrl-r F5" Reload "reload" always "Reload the file, keeping the place"
        "Esc" Cancel "close" always "Close, stop llc, clear the filter, or come out to where you were"
        "q" Quit "quit" always "Quit";
}

pub static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| {
    let mut all = actions();
    for &spec in PANES {
        all.extend(spec.opener.map(|key| Command {
            group: "Panes",
            key,
            deed: Deed::Toggle(spec),
            applies: always,
        }));
    }
    for &spec in PANES {
        for &key in (spec.new)().keys() {
            // Two views of one thing share their keys.
            if all.iter().all(|known| known.key != key) {
                all.push(Command {
                    group: spec.name,
                    key,
                    deed: Deed::Press(spec),
                    applies: always,
                });
            }
        }
    }
    all
});

impl Command {
    /// Among those that work wherever the focus is.
    pub fn of(pressed: &KeyEvent) -> Option<&'static Command> {
        let mut common = COMMANDS.iter().filter(|command| command.is_common());
        common.find(|command| command.key.is(pressed))
    }

    pub fn doing(deed: Deed) -> Option<&'static Command> {
        COMMANDS.iter().find(|command| command.deed == deed)
    }

    pub fn is_common(&self) -> bool {
        !matches!(self.deed, Deed::Press(_))
    }

    /// Its keys, or else what to type into the palette.
    pub fn spelling(&self) -> String {
        match self.key.names {
            "" => format!(":{}", self.key.hint),
            names => names.to_owned(),
        }
    }
}

impl Action {
    pub fn of(pressed: &KeyEvent) -> Option<Action> {
        match Command::of(pressed)?.deed {
            Deed::Act(action) => Some(action),
            Deed::Toggle(_) | Deed::Press(_) => None,
        }
    }

    pub fn first_key(self) -> &'static str {
        Command::doing(Deed::Act(self)).map_or("", |command| command.key.first())
    }

    /// The depth that it takes the user to, if it is about what the current one does not show.
    pub fn depth(self, current: Depth) -> Option<Depth> {
        use Action::*;
        match self {
            Search | NextMatch | PreviousMatch if current == Depth::Pipeline => None,
            ShowSummary => Some(Depth::Summary),
            ShowPipeline => Some(Depth::Pipeline),
            ShowDecisions | Next | Previous | First | Last | NextPhase | PreviousPhase
            | StepInto | StepOver | NextDifference | PreviousDifference | Continue
            | ContinueBackwards | Why | Blame | Evidence | Waterfall | Flip | NextUse | Search
            | NextMatch | PreviousMatch | WholeExplanation | Filter | FoldRuns | FoldIdle => {
                Some(Depth::Decisions)
            }
            _ => None,
        }
    }
}

fn always(_: &Selection) -> bool {
    true
}

fn has_sub_steps(selection: &Selection) -> bool {
    selection.is_on_fold() || selection.first_sub_step().is_some()
}

fn is_in_sub_steps(selection: &Selection) -> bool {
    selection.model().steps[selection.step()].parent.is_some()
}

fn sides_differ(selection: &Selection) -> bool {
    selection.model().differs_anywhere()
}

fn is_on_register(selection: &Selection) -> bool {
    selection.register().is_some()
}

fn is_on_instruction(selection: &Selection) -> bool {
    selection.inst().is_some()
}

fn is_at_choice(selection: &Selection) -> bool {
    selection.nearest_choice().is_some()
}

fn has_waterfall(selection: &Selection) -> bool {
    let trace = selection.model().trace(selection.side());
    trace.of_kind(Kind::Waterfall).next().is_some()
}

fn has_advice(selection: &Selection) -> bool {
    let advised = selection.model().runs.left.answers.so_far::<Advised>();
    advised.is_some_and(|own| own.advice.helpful().next().is_some())
}

fn has_jumped(selection: &Selection) -> bool {
    selection.has_jumped()
}

fn has_other_functions(selection: &Selection) -> bool {
    let input = &selection.model().runs.left.subject.input;
    input.module.functions.len() > 1
}
