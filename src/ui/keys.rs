//! The explorer's keys. With those that the panes declare, they drive dispatch, the footer, the help and the docs' table.

use super::panes::PANES;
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
    Filter,
    FoldRuns,
    FoldIdle,
    FoldLines,
    Zoom,
    PickFunction,
    PickLeft,
    PickRight,
    Verify,
    Save,
    Reload,
    Cancel,
    Help,
    Quit,
}

#[derive(Clone, Copy)]
pub struct Key {
    /// Separated by spaces, as `key_named` reads them.
    pub names: &'static str,
    /// A word or two for the footer.
    pub hint: &'static str,
    /// A line for the help.
    pub effect: &'static str,
}

impl Key {
    pub const fn new(names: &'static str, hint: &'static str, effect: &'static str) -> Key {
        Key {
            names,
            hint,
            effect,
        }
    }

    pub fn first(self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn is(self, pressed: &KeyEvent) -> bool {
        // Shift is part of a capital letter, and of Shift-Tab, however the terminal reports it.
        let modifiers = match pressed.code {
            KeyCode::Char(_) | KeyCode::BackTab => pressed.modifiers - KeyModifiers::SHIFT,
            _ => pressed.modifiers,
        };
        let mut known = self.names.split(' ').filter_map(key_named);
        known.any(|known| known.code == pressed.code && known.modifiers == modifiers)
    }
}

type Binding = (Key, Action);

macro_rules! keymap {
    ($($group:literal: $($keys:literal $action:ident $effect:literal)*;)*) => {
        static KEYMAP: &[(&str, &[Binding])] =
            &[$(($group, &[$((Key::new($keys, "", $effect), Action::$action)),*])),*];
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
        "i" StepInto "Into the sub-steps, or open a fold of decisions"
        "o" StepOver "Over the remaining sub-steps"
        "d" NextDifference "Next sort of difference between the sides"
        "D" PreviousDifference "Previous sort of difference"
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
        "v" Overview "Overview: the result, and what is worth a look"
        "W" WholeExplanation "The whole explanation, and the whole of the cursor's line"
        "F" Filter "Filter the decisions"
        "z" FoldRuns "Fold runs of like decisions"
        "U" FoldIdle "Unfold or fold the decisions that change nothing"
        "Z" FoldLines "Fold the lines between a decision's edits"
        "=" Zoom "One side or both; in an opened pane, the whole screen";
    "Choose":
        "p" PickFunction "Pick the function"
        "r" PickLeft "Pick the rule or the version of LLVM on the left"
        "R" PickRight "Pick the rule or the version of LLVM on the right"
        "V" Verify "Ask llc whether it agrees"
        "S" Save "Save a report, a lit test or the MIR"
        "Ctrl-r F5" Reload "Reload the file, keeping the place"
        "Esc" Cancel "Close, stop llc, clear the filter, or go back a screen"
        "?" Help "Help"
        "q" Quit "Quit";
}

/// The footer shows as many of these as fit.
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
    (Action::PickLeft, "rule"),
    (Action::NextPane, "pane"),
    (Action::Verify, "verify"),
];

fn bindings() -> impl Iterator<Item = Binding> {
    KEYMAP.iter().flat_map(|(_, group)| *group).copied()
}

/// The keys that work everywhere, by heading.
pub fn common_groups() -> Vec<(&'static str, Vec<Key>)> {
    let mut groups = Vec::new();
    for &(heading, bindings) in KEYMAP {
        groups.push((heading, bindings.iter().map(|&(key, _)| key).collect()));
    }
    groups.push((
        "Panes",
        PANES.iter().filter_map(|spec| spec.opener).collect(),
    ));
    groups
}

/// Those, and then each pane's own keys under its name.
pub fn groups() -> Vec<(&'static str, Vec<Key>)> {
    let mut groups = common_groups();
    groups.extend(
        PANES
            .iter()
            .map(|spec| (spec.name, (spec.new)().keys().to_vec())),
    );
    groups.retain(|(_, keys)| !keys.is_empty());
    groups
}

/// Whether a key does something wherever the focus is.
pub fn is_common(pressed: &KeyEvent) -> bool {
    let mut keys = common_groups().into_iter().flat_map(|(_, keys)| keys);
    keys.any(|key| key.is(pressed))
}

impl Action {
    pub fn of(pressed: &KeyEvent) -> Option<Action> {
        let (_, action) = bindings().find(|(key, _)| key.is(pressed))?;
        Some(action)
    }

    pub fn first_key(self) -> &'static str {
        let binding = bindings().find(|&(_, action)| action == self);
        binding.map_or("", |(key, _)| key.first())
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
