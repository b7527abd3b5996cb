//! The menus that list things: the functions, the rules, the overview and the help.

use super::prompt::Purpose;
use super::sides::Wish;
use super::{Choice, Dialog, Explorer};
use crate::analysis::Concern;
use crate::analysis::{Side, assumptions, count, readable_name, short_name, summarise};
use crate::mir::target::Llvm;
use crate::open::{Input, Ranked};
use crate::study::blame::Blame;
use crate::study::change::Change;
use crate::ui::commands::{Action, COMMANDS};
use crate::ui::menu::{Item, Menu};
use crate::ui::model::{Compilers, Origin, Request, Run};
use crate::ui::selection::{Cell, Place};

/// In the list of functions. A demangled template can be thousands long.
const LONGEST_NAME: usize = 120;

const MARKS: &str = "Marks: + inserted, - erased, ~ changed, ▸ looked at, ◆ counted, ↻ a loop, ⇄ a bank move in a loop, \
    ↕ moved, ‹ as it was before the pass, ! a cost in a loop, ≠ the sides differ, ? uncertain. The mouse scrolls, selects, and presses any key that is shown.";

const RANKING: &str = "Compiling, to rank these by what is left in the assembly…";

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
        let compile = |text: String, origin| {
            Item::verbatim(text).choosing(Choice::Compile(side, Wish::plain(origin)))
        };
        items.extend([
            Item::gap(),
            Item::heading("Another compile"),
            compile("The input as it is".to_owned(), Origin::Own),
            Item::verbatim("With a flag or an attribute…")
                .choosing(Choice::Ask(Purpose::Settings(side))),
            Item::verbatim("Another build…").choosing(Choice::Ask(Purpose::Build(side))),
        ]);
        let own = &self.file.subject.input;
        if own.has_other_versions() {
            items.extend([
                Item::gap(),
                Item::heading("Only the pass of another version, on the same MIR"),
            ]);
            for llvm in Llvm::ALL {
                items.push(compile(
                    format!("LLVM {}", llvm.build()),
                    Origin::OtherPass(llvm),
                ));
            }
        }
        let mut is_waiting = false;
        if own.ir.is_some() {
            items.extend([
                Item::gap(),
                Item::heading("An installed compiler, from the IR on"),
            ]);
            match model.runs.left.answers.get::<Compilers>() {
                Some(Ok(compilers)) if compilers.0.is_empty() => {
                    items.push(Item::prose("No other was found."))
                }
                Some(Ok(compilers)) => items.extend(compilers.0.iter().map(|compiler| {
                    compile(
                        compiler.name(),
                        Origin::Changed(vec![Change::Compiler(compiler.clone())]),
                    )
                })),
                Some(Err(why)) => items.push(Item::prose(why)),
                None => {
                    items.push(Item::prose("Looking…"));
                    self.start_request(Request::about::<Compilers>(Side::Left));
                    is_waiting = true;
                }
            }
        }
        let (title, action) = match side {
            Side::Left => ("On the left (R picks the right)", Action::PickLeft),
            Side::Right => ("On the right (r picks the left)", Action::PickRight),
        };
        let is_on_show = |choice: &Choice| matches!(choice, Choice::Rule(_, name) if *name == run.trace.rule.name);
        self.dialog = Some(Dialog::Menu(
            Menu::new(title, items).starting_on(is_on_show),
        ));
        self.refresh = is_waiting.then_some(action);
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
        let is_waiting = run.has_final_code() && model.blame(own).is_none();
        if is_waiting {
            items.push(Item::prose(RANKING));
            self.start_request(Request::about::<Blame>(own));
        }
        let highlights = model.worth_a_look(own);
        let mut costs = if is_waiting {
            Vec::new()
        } else {
            final_costs(run, own)
        };
        if highlights.is_empty() && costs.is_empty() && !is_waiting {
            items.push(Item::prose("Nothing stands out."));
        }
        for (side, highlight) in highlights {
            if highlight.concern != Concern::Error {
                items.append(&mut costs);
            }
            let place = Place {
                side,
                decision: highlight.decision,
                line: highlight.inst.map(Cell::Inst),
            };
            items.push(Item::prose(format!("• {}", highlight.text)).choosing(Choice::Jump(place)));
        }
        items.append(&mut costs);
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
        let name = short_name(&function.name, 50);
        self.show(format!("{name} under {}", model.title(own)), items);
        self.refresh = is_waiting.then_some(Action::Overview);
    }

    /// Shows a menu again that was waiting for an answer. One that has only grown keeps its place.
    pub(super) fn refresh_menu(&mut self) {
        let (Some(action), Some(Dialog::Menu(old))) = (self.refresh.take(), &self.dialog) else {
            return;
        };
        let place = old.place();
        if let Err(error) = self.act(action) {
            self.show_error(&error);
        } else if let Some(Dialog::Menu(menu)) = &mut self.dialog
            && matches!(action, Action::PickLeft | Action::PickRight)
        {
            menu.go_back_to(place);
        }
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
        for group in COMMANDS.chunk_by(|left, right| left.group == right.group) {
            items.extend([Item::gap(), Item::heading(group[0].group)]);
            for command in group {
                let text = format!("{:<13}{}", command.spelling(), command.key.effect);
                items.push(Item::verbatim(text));
            }
        }
        let title = format!("Keys ({} scrolls a page)", Action::PageDown.first_key());
        self.show(title, items);
    }
}

/// The costs in the final loops, with the chief one first. Each leads to its cause.
fn final_costs(run: &Run, side: Side) -> Vec<Item<Choice>> {
    let Some(blame) = run.blame().filter(|blame| blame.has_builds_loops()) else {
        return Vec::new();
    };
    let mut items = Vec::new();
    if let Some((cause, place)) = blame.cause_sentence(&run.trace).zip(blame.chief_place(run)) {
        items.push(Item::prose(format!("• {cause}")).choosing(Choice::Cause(side, place)));
    }
    for group in blame.groups(&run.trace) {
        let text = format!("• The final loops have {}.", group.title(&run.trace));
        items.push(Item::prose(text).choosing(Choice::Cause(side, group.place)));
    }
    items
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
    let name = short_name(&function.name, LONGEST_NAME);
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
