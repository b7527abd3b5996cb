//! The explanation of the current decision, and the source line under the cursor. At the input, the overview.

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::Side;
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
    /// The model's, since an explanation gains from its answers.
    news: u64,
    lines: Vec<Line<'static>>,
    scroll: Scroll,
}

/// The cursor's line in the source, and the calls that it was inlined at.
fn source_lines(selection: &Selection) -> Vec<String> {
    let run = &selection.model().runs[selection.side()];
    let mut lines = Vec::new();
    for frame in selection.source_frames() {
        let lead = if lines.is_empty() { "" } else { "called at " };
        lines.push(format!("{lead}{}", run.source_files.describe(&frame)));
    }
    lines
}

impl Pane for Why {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let news = selection.model().news();
        let has_learnt = std::mem::replace(&mut self.news, news) != news;
        if change >= Change::Step || self.side != selection.side() {
            self.explanation = selection.explanation();
            self.side = selection.side();
            self.scroll = Scroll::default();
        } else if has_learnt {
            self.explanation = selection.explanation();
        }
        let inner = inside(area);
        self.lines = theme::paragraphs(&self.explanation, inner.width);
        for source in source_lines(selection) {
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
            border = border.title_bottom(match selection.decision() {
                _ if canvas.has_focus => theme::more_by("PgDn", "more ↓"),
                Some(_) => theme::more_by("W", "more: W"),
                None => theme::more_by("v", "more: v"),
            });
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
