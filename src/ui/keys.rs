//! The one list of the explorer's keys. It drives dispatch, the footer, the help, and the table in the docs.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Next,
    Previous,
    First,
    Last,
    NextPhase,
    PreviousPhase,
    StepInto,
    StepOver,
    NextDifference,
    PreviousDifference,
    GoTo,
    Breakpoint,
    Continue,
    ContinueBackwards,
    Down,
    Up,
    PageDown,
    PageUp,
    ScrollRight,
    ScrollLeft,
    NextWord,
    PreviousWord,
    NextPane,
    PreviousPane,
    Open,
    NextUse,
    JumpBack,
    Search,
    NextMatch,
    PreviousMatch,
    Why,
    Blame,
    Evidence,
    Waterfall,
    Explain,
    Flip,
    Overview,
    WholeExplanation,
    Table,
    Findings,
    Map,
    Accumulators,
    Filter,
    FoldRuns,
    FoldLines,
    Zoom,
    PickFunction,
    PickLeftRule,
    PickRightRule,
    Verify,
    Assembly,
    Save,
    Reload,
    Cancel,
    Help,
    Quit,
}

pub struct Binding {
    /// Separated by spaces, as `key_named` reads them.
    pub keys: &'static str,
    pub action: Action,
    pub effect: &'static str,
}

macro_rules! keymap {
    ($($group:literal: $($keys:literal $action:ident $effect:literal)*;)*) => {
        pub static KEYMAP: &[(&str, &[Binding])] =
            &[$(($group, &[$(Binding { keys: $keys, action: Action::$action, effect: $effect }),*])),*];
    };
}

keymap! {
    "Step":
        "→ l" Next "Next decision"
        "← h" Previous "Previous decision"
        "g Home" First "The input, before the first decision"
        "G End" Last "Last decision"
        "]" NextPhase "Next phase"
        "[" PreviousPhase "Start of this phase, or the previous one"
        "i" StepInto "Into the sub-steps"
        "o" StepOver "Over the remaining sub-steps"
        "d" NextDifference "Next place where the rules differ"
        "D" PreviousDifference "Previous place where the rules differ"
        ":" GoTo "Go to a decision by its id or number"
        "B" Breakpoint "Set or remove a breakpoint on a register, opcode, block or kind"
        "c" Continue "Continue to the next breakpoint"
        "C" ContinueBackwards "Continue backwards";
    "Ask":
        "w" Why "Why is this register in this bank?"
        "b" Blame "Which decision wrote this line, and what was it before?"
        "s" Evidence "Which instructions and siblings made this score?"
        "x" Waterfall "What forced this waterfall loop?"
        "f" Flip "What if? Flip this verdict, or undo the flip"
        "e" Explain "Explain the word under the cursor, and those in the explanation";
    "Move":
        "↓ j" Down "Cursor down"
        "↑ k" Up "Cursor up"
        "PgDn Space" PageDown "Page down"
        "PgUp" PageUp "Page up"
        "." NextWord "Next word on the line"
        "," PreviousWord "Previous word on the line"
        "L Shift-→" ScrollRight "Scroll right"
        "H Shift-←" ScrollLeft "Scroll left"
        "Tab" NextPane "Next pane"
        "Shift-Tab" PreviousPane "Previous pane"
        "Enter" Open "Go to the register's definition, or to the selected row's decision"
        "u" NextUse "Go to the register's next use"
        "Backspace" JumpBack "Back to before the last jump"
        "/" Search "Search the MIR, or the decisions when they have the focus"
        "n" NextMatch "Next match"
        "N" PreviousMatch "Previous match";
    "See":
        "v" Overview "Overview: what the pass did, and what is worth a look"
        "W" WholeExplanation "The whole explanation, where its pane is too small"
        "T" Table "Table of PHIs, class changes and copies"
        "!" Findings "Findings of the checker"
        "m" Map "Map of the blocks, with loops and copies"
        "a" Accumulators "Drawing of the accumulators"
        "F" Filter "Filter the decisions"
        "z" FoldRuns "Fold runs of like decisions"
        "Z" FoldLines "Fold the lines between a decision's edits"
        "=" Zoom "One side at full width, or both";
    "Choose":
        "p" PickFunction "Pick the function"
        "r" PickLeftRule "Pick the left rule"
        "R" PickRightRule "Pick the right rule"
        "V" Verify "Ask llc whether it agrees"
        "A" Assembly "Finish both compiles with llc, and show the inner loops"
        "S" Save "Save a report, a lit test or the MIR"
        "Ctrl-r F5" Reload "Reload the file, keeping the place"
        "Esc" Cancel "Close, stop llc, clear the filter, or go back a screen"
        "?" Help "Help"
        "q" Quit "Quit";
}

/// The footer shows as many of these as fit, and always the last two.
pub const FOOTER: &[(Action, &str)] = &[
    (Action::Next, "next"),
    (Action::Previous, "back"),
    (Action::NextDifference, "difference"),
    (Action::Why, "why"),
    (Action::Overview, "overview"),
    (Action::Explain, "explain"),
    (Action::Flip, "flip"),
    (Action::StepInto, "into"),
    (Action::NextPhase, "phase"),
    (Action::Search, "search"),
    (Action::PickLeftRule, "rule"),
    (Action::NextPane, "pane"),
    (Action::Accumulators, "accumulators"),
    (Action::Map, "map"),
    (Action::Verify, "verify"),
    (Action::Help, "help"),
    (Action::Quit, "quit"),
];

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    KEYMAP.iter().flat_map(|(_, group)| *group)
}

impl Action {
    pub fn of(key: &KeyEvent) -> Option<Action> {
        // Shift is part of a capital letter, and of Shift-Tab, however the terminal reports it.
        let is_shifted_anyway = matches!(key.code, KeyCode::Char(_) | KeyCode::BackTab);
        let modifiers = if is_shifted_anyway {
            key.modifiers - KeyModifiers::SHIFT
        } else {
            key.modifiers
        };
        let is_it = |known: KeyEvent| (known.code, known.modifiers) == (key.code, modifiers);
        bindings()
            .find(|binding| binding.keys.split(' ').filter_map(key_named).any(is_it))
            .map(|binding| binding.action)
    }

    pub fn first_key(self) -> &'static str {
        bindings()
            .find(|binding| binding.action == self)
            .and_then(|binding| binding.keys.split(' ').next())
            .unwrap_or_default()
    }
}

/// The keys that are not characters.
const NAMED_KEYS: [(KeyCode, &str); 15] = [
    (KeyCode::Right, "→"),
    (KeyCode::Left, "←"),
    (KeyCode::Down, "↓"),
    (KeyCode::Up, "↑"),
    (KeyCode::Home, "Home"),
    (KeyCode::End, "End"),
    (KeyCode::PageDown, "PgDn"),
    (KeyCode::PageUp, "PgUp"),
    (KeyCode::Char(' '), "Space"),
    (KeyCode::Tab, "Tab"),
    (KeyCode::BackTab, "Shift-Tab"),
    (KeyCode::Enter, "Enter"),
    (KeyCode::Backspace, "Backspace"),
    (KeyCode::Esc, "Esc"),
    (KeyCode::F(5), "F5"),
];

/// The key with a name such as `l`, `Enter` or `Ctrl-r`.
pub fn key_named(name: &str) -> Option<KeyEvent> {
    let code = |name: &str| {
        let named = NAMED_KEYS
            .iter()
            .find(|(_, known)| *known == name)
            .map(|&(code, _)| code);
        named.or_else(|| name.parse().ok().map(KeyCode::Char))
    };
    let modified =
        |prefix, modifiers| Some(KeyEvent::new(code(name.strip_prefix(prefix)?)?, modifiers));
    modified("", KeyModifiers::NONE)
        .or_else(|| modified("Ctrl-", KeyModifiers::CONTROL))
        .or_else(|| modified("Shift-", KeyModifiers::SHIFT))
}
