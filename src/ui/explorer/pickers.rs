//! The menus that list things: the functions, the rules, the overview and the help.

use super::{Choice, Dialog, Explorer};
use crate::analysis::{Side, assumptions, count, readable_name, summarise};
use crate::mir::target::Llvm;
use crate::open::{Input, Ranked};
use crate::ui::keys::{self, Action};
use crate::ui::menu::{Item, Menu};
use crate::ui::model::{Request, Survivors};
use crate::ui::selection::{Cell, Place};
use crate::ui::theme::clipped;

/// In the list of functions. A demangled template can be thousands long.
const LONGEST_NAME: usize = 120;

const MARKS: &str = "Marks: + inserted, - erased, ~ changed, ▸ looked at, ◆ counted, ↻ a loop, ⇄ a bank move in a loop, \
    ≠ the sides differ, ? uncertain. The mouse scrolls and selects.";

/// An overview that says this is shown again when the compile ends.
pub const RANKING: &str = "Compiling, to rank these by what is left in the assembly…";

impl Explorer {
    pub(super) fn pick_function(&mut self) {
        let input = &self.file.subject.input;
        let ranking = self
            .file
            .ranking
            .get_or_insert_with(|| input.functions_worst_first());
        let mut items = vec![Item::heading(format!("  {:>6}  function", "edits"))];
        items.extend(ranking.iter().map(|ranked| function_item(input, ranked)));
        items.extend(list_of_pieces(input));
        let title = format!("{}, worst first", count(ranking.len(), "function"));
        let on_show = self.file.subject.place;
        let is_on_show =
            |choice: &Choice| matches!(choice, Choice::Function(place) if *place == on_show);
        self.dialog = Some(Dialog::Menu(
            Menu::new(title, items).starting_on(is_on_show),
        ));
    }

    pub(super) fn pick_side(&mut self, side: Side) {
        let model = self.model();
        let run = &model.runs[side];
        let mut items = vec![Item::heading(format!("A rule, in LLVM {}", run.llvm()))];
        for rule in run.trace.pass.rules {
            let text = format!("{}\n    {}", rule.name, rule.summary);
            items.push(Item::prose(text).choosing(Choice::Rule(side, rule.name)));
        }
        if run.subject.input.has_other_versions() {
            items.extend([
                Item::gap(),
                Item::heading("A version of LLVM, with its own rule"),
            ]);
            for llvm in Llvm::ALL {
                let item = Item::verbatim(format!("LLVM {}", llvm.build()));
                items.push(item.choosing(Choice::Version(side, llvm)));
            }
        }
        let title = match side {
            Side::Left => "On the left (R picks the right)",
            Side::Right => "On the right (r picks the left)",
        };
        let is_on_show = |choice: &Choice| matches!(choice, Choice::Rule(_, name) if *name == run.trace.rule.name);
        self.dialog = Some(Dialog::Menu(
            Menu::new(title, items).starting_on(is_on_show),
        ));
    }

    pub(super) fn show_overview(&mut self) {
        let model = self.model();
        let own = self.selection.side();
        let run = &model.runs[own];
        let mut items = vec![
            Item::heading(model.result(own)),
            Item::gap(),
            Item::heading("Worth a look"),
        ];
        let survivors = Request::of::<Survivors>();
        if run.subject.input.ir.is_some() && !model.answers.has(survivors) {
            items.push(Item::prose(RANKING));
            self.start_unless_busy(survivors);
        }
        let highlights = model.worth_a_look(own);
        if highlights.is_empty() {
            items.push(Item::prose("Nothing stands out."));
        }
        for (side, highlight) in highlights {
            let place = Place {
                side,
                decision: highlight.decision,
                line: highlight.inst.map(Cell::Inst),
            };
            items.push(Item::prose(format!("• {}", highlight.text)).choosing(Choice::Jump(place)));
        }
        let function = &run.trace.function;
        items.extend([
            Item::gap(),
            Item::prose(summarise(&run.trace)),
            Item::prose(format!("Assumed: {}.", assumptions(&function.subtarget))),
        ]);
        items.extend(list_of_pieces(&run.subject.input));
        for warning in &run.subject.input.warnings {
            items.extend([Item::gap(), Item::verbatim(warning)]);
        }
        let name = clipped(&readable_name(&function.name), 50);
        self.show(format!("{name} under {}", model.title(own)), items);
    }

    pub(super) fn show_whole_explanation(&mut self) {
        let items = vec![
            Item::prose(self.selection.explanation()),
            Item::gap(),
            Item::heading("The cursor's line"),
            Item::prose(self.selection.line_text()),
        ];
        self.show("Why", items);
    }

    pub(super) fn show_help(&mut self) {
        let mut items = vec![Item::prose(MARKS)];
        for (group, keys) in keys::groups() {
            items.extend([Item::gap(), Item::heading(group)]);
            for key in keys {
                items.push(Item::verbatim(format!("{:<11}{}", key.names, key.effect)));
            }
        }
        let title = format!("Keys ({} scrolls a page)", Action::PageDown.first_key());
        self.show(title, items);
    }
}

/// What the checker finds goes on a line of its own, so that a long name cannot push it out of sight.
fn function_item(input: &Input, ranked: &Ranked) -> Item<Choice> {
    let function = &input.module.functions[ranked.place];
    let standing = ranked.standing;
    let mark = if standing.has_errors() {
        '✗'
    } else if standing.is_clean() {
        ' '
    } else {
        '!'
    };
    let name = clipped(&readable_name(&function.name), LONGEST_NAME);
    let mut text = format!("{mark} {:>6}  {name}", ranked.edits);
    if input.origin(function).is_some() {
        text += &format!("  ({})", input.describe_origin(ranked.place));
    }
    if !standing.is_clean() {
        text += &format!("\n{:12}{standing}", "");
    }
    Item::verbatim(text).choosing(Choice::Function(ranked.place))
}

fn list_of_pieces(input: &Input) -> Vec<Item<Choice>> {
    let pieces = input.pieces();
    if pieces.is_empty() {
        return Vec::new();
    }
    let heading = format!("{} found in the text", count(pieces.len(), "piece"));
    let mut items = vec![Item::gap(), Item::heading(heading)];
    for piece in pieces {
        let name = readable_name(piece.function.as_deref().unwrap_or_default());
        items.push(Item::verbatim(format!("{}  {name}", piece.describe())));
    }
    items
}
