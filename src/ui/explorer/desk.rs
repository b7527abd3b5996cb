//! The panes: which are on the screen, and which has the focus.

use crate::analysis::Side;
use crate::ui::keys::Key;
use crate::ui::layout::{self, Placed};
use crate::ui::model::Request;
use crate::ui::panes::{Input, PANES, Reply, Seat, Spec, code, findings, inside, table, why};
use crate::ui::selection::{Selection, Way};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

pub struct Desk {
    /// As in `PANES`.
    seats: Vec<Seat>,
    focus: &'static Spec,
    /// The pane that was opened by its key. It stays until it is closed, wherever the focus goes.
    opened: Option<&'static Spec>,
    /// The guest has the whole screen while it has the focus.
    is_guest_zoomed: bool,
    area: Rect,
}

fn area_of(placed: &Placed, spec: &Spec) -> Option<Rect> {
    placed
        .iter()
        .find(|(own, _)| *own == spec)
        .map(|&(_, area)| area)
}

fn place_of(spec: &Spec) -> usize {
    PANES.iter().position(|&own| own == spec).unwrap_or(0)
}

impl Desk {
    pub fn new() -> Desk {
        Desk {
            seats: PANES.iter().map(|spec| Seat::new((spec.new)())).collect(),
            focus: &code::SPEC,
            opened: None,
            is_guest_zoomed: false,
            area: Rect::default(),
        }
    }

    pub fn focus(&self) -> &'static Spec {
        self.focus
    }

    fn seat(&self, spec: &Spec) -> &Seat {
        &self.seats[place_of(spec)]
    }

    fn has_own_place(&self, spec: &Spec) -> bool {
        area_of(&layout::arrange(self.area, None), spec).is_some()
    }

    fn placed(&self) -> Placed {
        if !self.has_own_place(self.focus) {
            if self.is_guest_zoomed {
                return vec![(self.focus, self.area)];
            }
            return layout::arrange(self.area, Some(self.focus));
        }
        let guest = self.opened.filter(|spec| !self.has_own_place(spec));
        let placed = layout::arrange(self.area, guest);
        match area_of(&placed, self.focus) {
            Some(_) => placed,
            None => layout::arrange(self.area, None),
        }
    }

    pub fn arrange(&mut self, selection: &Selection, area: Rect) {
        self.area = area;
        let placed = self.placed();
        for (spec, seat) in PANES.iter().zip(&mut self.seats) {
            seat.place(selection, area_of(&placed, spec));
        }
    }

    /// Keys can come faster than frames, and each must find the panes up to date.
    pub fn catch_up(&mut self, selection: &Selection) {
        self.arrange(selection, self.area);
    }

    pub fn draw(&self, selection: &Selection, buffer: &mut Buffer) {
        for (&spec, seat) in PANES.iter().zip(&self.seats) {
            seat.draw(selection, buffer, spec == self.focus);
        }
    }

    /// The own keys of the pane that has the focus.
    pub fn keys(&self) -> &'static [Key] {
        self.seat(self.focus).pane.keys()
    }

    /// How far a page is in the pane that has the focus.
    pub fn page(&self) -> isize {
        let area = self.seat(self.focus).area.unwrap_or_default();
        inside(area).height.saturating_sub(3).max(1) as isize
    }

    /// What the panes on the screen want worked out.
    pub fn requests(&self) -> impl Iterator<Item = Request> {
        let visible = self.seats.iter().filter(|seat| seat.area.is_some());
        visible.filter_map(|seat| seat.pane.request())
    }

    /// To the pane that has the focus, and then to the code.
    pub fn send(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match self.send_to(self.focus, input, selection) {
            Reply::Passed if self.focus != &code::SPEC => {
                self.send_to(&code::SPEC, input, selection)
            }
            reply => reply,
        }
    }

    fn send_to(&mut self, spec: &Spec, input: Input, selection: &mut Selection) -> Reply {
        let seat = &mut self.seats[place_of(spec)];
        if seat.area.is_none() {
            return Reply::Passed;
        }
        let reply = seat.pane.handle(input, selection);
        if reply == Reply::Jumped {
            self.show_what_was_jumped_to();
        }
        reply
    }

    /// The focus goes to the code, and a guest that would hide the explanation is closed.
    pub fn show_what_was_jumped_to(&mut self) {
        self.focus = &code::SPEC;
        if area_of(&self.placed(), &why::SPEC).is_none() {
            self.opened = None;
        }
    }

    pub fn scroll_at(&mut self, point: Position, rows: isize, selection: &mut Selection) {
        let is_under = |spec: &Spec| self.seat(spec).click_at(point).is_some();
        if let Some(spec) = PANES.iter().find(|spec| is_under(spec)) {
            self.send_to(spec, Input::Scroll(rows), selection);
        }
    }

    pub fn click(&mut self, point: Position, selection: &mut Selection) {
        let click_in = |&spec: &&'static Spec| Some((spec, self.seat(spec).click_at(point)?));
        if let Some((spec, click)) = PANES.iter().find_map(click_in) {
            self.focus = spec;
            self.send_to(spec, click, selection);
        }
    }

    /// Opens a pane and gives it the focus, or closes it if it has the focus.
    pub fn toggle(&mut self, spec: &'static Spec) {
        if self.focus == spec {
            self.back_to_code();
        } else {
            self.focus = spec;
            self.opened = Some(spec);
            self.is_guest_zoomed = false;
        }
    }

    /// Closes the opened pane. False if there was nothing to leave or to close.
    pub fn back_to_code(&mut self) -> bool {
        let had_guest = self
            .opened
            .take()
            .is_some_and(|spec| !self.has_own_place(spec));
        let had_focus = self.focus == &code::SPEC;
        self.focus = &code::SPEC;
        had_guest || !had_focus
    }

    /// False if the focus is not on a guest.
    pub fn zoom_guest(&mut self) -> bool {
        let is_on_guest = !self.has_own_place(self.focus);
        self.is_guest_zoomed ^= is_on_guest;
        is_on_guest
    }

    /// Goes through both sides of the code, the panes that a wide screen always has, and the opened one.
    pub fn move_focus(&mut self, way: Way, selection: &mut Selection) {
        let (entered, left) = match way {
            Way::Forwards => (Side::Left, Side::Right),
            Way::Backwards => (Side::Right, Side::Left),
        };
        if self.focus == &code::SPEC && selection.side() == entered {
            return selection.choose_side(left);
        }
        let is_stop = |spec: &&Spec| {
            self.has_own_place(spec)
                || [Some(&table::SPEC), Some(&findings::SPEC), self.opened].contains(&Some(spec))
        };
        let others = way.round(place_of(self.focus), PANES.len());
        if let Some(spec) = others.map(|place| PANES[place]).find(is_stop) {
            self.focus = spec;
        }
        if self.focus == &code::SPEC {
            selection.choose_side(entered);
        }
    }
}
