//! The panes: which are on the screen, and which has the focus.

use crate::analysis::Side;
use crate::ui::keys::Key;
use crate::ui::layout::{self, Placed};
use crate::ui::model::Request;
use crate::ui::panes::{Input, PANES, Reply, Seat, Spec, findings, inside, table, why};
use crate::ui::selection::{Depth, Selection, Way};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

pub struct Desk {
    /// As in `PANES`.
    seats: Vec<Seat>,
    /// The selection's, when it was last seen.
    depth: Depth,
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
    pub fn new(depth: Depth) -> Desk {
        Desk {
            seats: PANES.iter().map(|spec| Seat::new((spec.new)())).collect(),
            depth,
            focus: layout::home(depth),
            opened: None,
            is_guest_zoomed: false,
            area: Rect::default(),
        }
    }

    pub fn focus(&self) -> &'static Spec {
        self.focus
    }

    fn home(&self) -> &'static Spec {
        layout::home(self.depth)
    }

    pub fn is_focus_at_home(&self) -> bool {
        self.focus == self.home()
    }

    fn seat(&self, spec: &Spec) -> &Seat {
        &self.seats[place_of(spec)]
    }

    fn laid_out(&self, guest: Option<&'static Spec>) -> Placed {
        layout::arrange(self.area, self.depth, guest)
    }

    fn has_own_place(&self, spec: &Spec) -> bool {
        area_of(&self.laid_out(None), spec).is_some()
    }

    fn guest(&self) -> Option<&'static Spec> {
        self.opened.filter(|spec| !self.has_own_place(spec))
    }

    pub fn has_guest(&self) -> bool {
        self.guest().is_some()
    }

    fn placed(&self) -> Placed {
        if !self.has_own_place(self.focus) {
            if self.is_guest_zoomed {
                return vec![(self.focus, self.area)];
            }
            return self.laid_out(Some(self.focus));
        }
        let placed = self.laid_out(self.guest());
        match area_of(&placed, self.focus) {
            Some(_) => placed,
            None => self.laid_out(None),
        }
    }

    /// The focus goes to the new depth's own pane, and a guest that has no business there is closed.
    fn follow_depth(&mut self, selection: &Selection) {
        let depth = selection.depth();
        if depth == self.depth {
            return;
        }
        self.depth = depth;
        self.focus = self.home();
        let stays = |spec: &Spec| depth != Depth::Summary && self.seat(spec).pane.suits(depth);
        self.opened = self.opened.filter(|spec| stays(spec));
    }

    pub fn arrange(&mut self, selection: &Selection, area: Rect) {
        self.area = area;
        self.follow_depth(selection);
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

    pub fn enter_hint(&self) -> Option<&'static str> {
        self.seat(self.focus).pane.enter_hint()
    }

    pub fn text(&self) -> Option<String> {
        self.seat(self.focus).pane.text()
    }

    /// How far a page is in the pane that has the focus.
    pub fn page(&self) -> isize {
        let area = self.seat(self.focus).area.unwrap_or_default();
        inside(area).height.saturating_sub(3).max(1) as isize
    }

    /// What the panes on the screen want worked out.
    pub fn requests(&self, selection: &Selection) -> Vec<Request> {
        let visible = self.seats.iter().filter(|seat| seat.area.is_some());
        visible
            .flat_map(|seat| seat.pane.requests(selection))
            .collect()
    }

    /// To the pane that has the focus, and then to the depth's own.
    pub fn send(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match self.send_to(self.focus, input, selection) {
            Reply::Passed if !self.is_focus_at_home() => {
                self.send_to(self.home(), input, selection)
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
            self.show_what_was_jumped_to(selection);
        }
        reply
    }

    /// The focus goes to the code, and a guest that would hide the explanation is closed.
    pub fn show_what_was_jumped_to(&mut self, selection: &Selection) {
        self.follow_depth(selection);
        self.focus = self.home();
        if self.depth == Depth::Decisions && area_of(&self.placed(), &why::SPEC).is_none() {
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

    /// Opens a pane and gives it the focus, at a depth that it suits.
    pub fn open(&mut self, spec: &'static Spec, selection: &mut Selection) {
        let pane = &self.seat(spec).pane;
        let mut depths = [self.depth].into_iter().chain(Depth::ALL.into_iter().rev());
        if let Some(depth) = depths.find(|&depth| pane.suits(depth)) {
            selection.go_to_depth(depth);
        }
        self.follow_depth(selection);
        self.focus = spec;
        self.opened = Some(spec);
        self.is_guest_zoomed = false;
    }

    pub fn close_guest(&mut self) {
        self.opened = None;
        self.focus = self.home();
    }

    /// False if the focus is not on a guest.
    pub fn zoom_guest(&mut self) -> bool {
        let is_on_guest = !self.has_own_place(self.focus);
        self.is_guest_zoomed ^= is_on_guest;
        is_on_guest
    }

    /// Goes through both sides of the depth's own pane, the panes that a wide screen always has, and the opened one.
    pub fn move_focus(&mut self, way: Way, selection: &mut Selection) {
        let (entered, left) = match way {
            Way::Forwards => (Side::Left, Side::Right),
            Way::Backwards => (Side::Right, Side::Left),
        };
        if self.is_focus_at_home() && selection.side() == entered {
            return selection.choose_side(left);
        }
        let is_stop = |spec: &&Spec| {
            let is_usual = [&table::SPEC, &findings::SPEC].contains(spec);
            self.has_own_place(spec)
                || self.opened == Some(spec)
                || (is_usual && self.depth == Depth::Decisions)
        };
        let others = way.round(place_of(self.focus), PANES.len());
        if let Some(spec) = others.map(|place| PANES[place]).find(is_stop) {
            self.focus = spec;
        }
        if self.is_focus_at_home() {
            selection.choose_side(entered);
        }
    }
}
