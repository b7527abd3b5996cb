//! The explanation of the current decision, and the source line under the cursor. At the input, the overview.

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::Side;
use crate::open::SourceFiles;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Change, Selection};
use crate::ui::theme::{self, FAINT};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub static SPEC: Spec = Spec {
    name: "Why",
    opener: None,
    new: || Box::new(Why::default()),
};

#[derive(Default)]
struct Why {
    explanation: String,
    /// The side that the explanation starts with.
    side: Side,
    source_files: SourceFiles,
    lines: Vec<Line<'static>>,
    scroll: Scroll,
}

impl Why {
    fn source_line(&mut self, selection: &Selection) -> Option<String> {
        let (side, inst) = selection.inst()?;
        let function = selection.function(side);
        let module = &selection.model().runs[side].subject.input.module;
        let location = function.text(function[inst].debug_location);
        self.source_files.describe(module, location)
    }
}

impl Pane for Why {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        if change == Change::Model {
            self.source_files = SourceFiles::default();
        }
        if change >= Change::Step || self.side != selection.side() {
            self.explanation = selection.explanation();
            self.side = selection.side();
            self.scroll = Scroll::default();
        }
        let inner = inside(area);
        self.lines = theme::paragraphs(&self.explanation, inner.width);
        if let Some(source) = self.source_line(selection) {
            let source = theme::clipped(&source, inner.width.into());
            self.lines.push(Line::styled(source, FAINT));
        }
        self.scroll.fit(self.lines.len(), None, inner.height.into());
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let model = selection.model();
        let title = match selection.decision() {
            None => format!("Overview · {}", model.title(selection.side())),
            Some((side, id)) => match model.trace(side)[id].facts.llvm_function() {
                "" => "Why".to_owned(),
                name => format!("Why · {name}"),
            },
        };
        let mut border = canvas.border(&title);
        if let Some(label) = selection.label() {
            border = border.title_bottom(Span::styled(format!(" {label} "), FAINT));
        }
        let window = self.scroll.window();
        if window.end < self.lines.len() {
            border = border.title_bottom(theme::more(match selection.decision() {
                _ if canvas.has_focus => "more ↓",
                Some(_) => "more: W",
                None => "more: v",
            }));
        }
        canvas.paint(border, self.lines[window].to_vec());
    }

    fn handle(&mut self, input: Input, _: &mut Selection) -> Reply {
        match input {
            Input::Move(rows) | Input::Scroll(rows) => self.scroll.by(rows),
            _ => return Reply::Passed,
        }
        Reply::Done
    }
}
