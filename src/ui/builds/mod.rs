//! The first screen for a folder that holds many builds: the survey of its kernels, to sort and filter.

mod draw;
mod table;

use super::app::Next;
use super::commands::Action;
use super::explorer::Opening;
use super::loading::Loading;
use super::menu::{Item, Menu, Reply};
use super::scroll::Scroll;
use super::selection::Way;
use crate::open::{Build, Options};
use crate::render::{figures, survey};
use crate::study::survey::Surveyor;
use crate::toolchain::Disassembler;
use crossterm::event::{Event, KeyCode, KeyEvent, MouseEventKind};
use draw::Areas;
use ratatui::layout::Position;
use std::path::Path;
use table::{Order, Table};
use tui_input::backend::crossterm::EventHandler;

pub struct Builds {
    table: Table,
    /// A sentence for each file that could not be read in full.
    problems: Vec<String>,
    filter: tui_input::Input,
    is_typing: bool,
    cursor: usize,
    scroll: Scroll,
    areas: Areas,
    /// Over the table.
    note: Option<Menu<()>>,
    options: Options,
    opening: Opening,
}

impl Builds {
    /// `builds` have the newest first.
    pub fn new(folder: &Path, builds: &[Build], options: &Options, opening: Opening) -> Builds {
        let paths = [folder.to_owned()];
        let surveyor = Surveyor {
            disassembler: Disassembler::find(None, &paths, options.cancel.clone()),
            cpu: options.mcpu.clone(),
        };
        let survey = surveyor.survey(&paths);
        let mut screen = Builds {
            problems: survey.problems.iter().map(survey::problem).collect(),
            table: Table::new(folder, survey, builds),
            filter: options.function.clone().unwrap_or_default().into(),
            is_typing: false,
            cursor: 0,
            scroll: Scroll::default(),
            areas: Areas::default(),
            note: None,
            options: options.clone(),
            opening,
        };
        screen.arrange();
        screen
    }

    pub fn handle(&mut self, event: &Event) -> Next {
        if let Some(note) = &mut self.note {
            if matches!(note.handle(event), Reply::Closed) {
                self.note = None;
            }
            return Next::Stay;
        }
        match event {
            Event::Key(key) if self.is_typing => self.type_filter(key, event),
            Event::Key(key) => return self.press(key),
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollDown => self.scroll.by(3),
                MouseEventKind::ScrollUp => self.scroll.by(-3),
                MouseEventKind::Down(_) => {
                    return self.click(Position::new(mouse.column, mouse.row));
                }
                _ => {}
            },
            _ => {}
        }
        Next::Stay
    }

    fn type_filter(&mut self, key: &KeyEvent, event: &Event) {
        self.is_typing = !matches!(key.code, KeyCode::Enter | KeyCode::Esc | KeyCode::Down);
        if key.code == KeyCode::Esc {
            self.filter.reset();
        }
        self.filter.handle_event(event);
        self.arrange();
    }

    fn press(&mut self, key: &KeyEvent) -> Next {
        let page = self.areas.rows.height.max(2) as isize - 1;
        match (key.code, Action::of(key)) {
            (KeyCode::Right | KeyCode::Char('l'), _) => self.sort(Way::Forwards),
            (KeyCode::Left | KeyCode::Char('h'), _) => self.sort(Way::Backwards),
            (KeyCode::Char('r'), _) => {
                self.table.is_reversed ^= true;
                self.arrange();
            }
            (KeyCode::Char('!'), _) if !self.problems.is_empty() => {
                self.tell("Not read in full", self.problems.clone())
            }
            (KeyCode::Char('?'), _) => self.tell("The table", survey::guide()),
            (KeyCode::Char('i'), _) => self.describe(Vec::new()),
            (KeyCode::Home, _) => self.move_by(isize::MIN),
            (KeyCode::End, _) => self.move_by(isize::MAX),
            (_, Some(Action::Search)) => self.is_typing = true,
            (_, Some(Action::Down)) => self.move_by(1),
            (_, Some(Action::Up)) => self.move_by(-1),
            (_, Some(Action::PageDown)) => self.move_by(page),
            (_, Some(Action::PageUp)) => self.move_by(-page),
            (_, Some(Action::Open)) => return self.open(),
            (_, Some(Action::Cancel)) if !self.filter.value().is_empty() => {
                self.filter.reset();
                self.arrange();
            }
            (_, Some(Action::Cancel | Action::Quit)) => return Next::Quit,
            _ => {}
        }
        Next::Stay
    }

    fn click(&mut self, point: Position) -> Next {
        if let Some(column) = self.areas.head_at(point) {
            self.table.is_reversed =
                self.table.order == Order::By(column) && !self.table.is_reversed;
            self.table.order = Order::By(column);
            self.arrange();
        } else if self.areas.rows.contains(point)
            && let Some(row) = self.scroll.row_at((point.y - self.areas.rows.y).into())
            && std::mem::replace(&mut self.cursor, row) == row
        {
            return self.open();
        }
        Next::Stay
    }

    fn sort(&mut self, way: Way) {
        let orders = Order::all();
        let current = orders
            .iter()
            .position(|&order| order == self.table.order)
            .unwrap_or(0);
        self.table.order = orders[way.round(current, orders.len()).next().unwrap_or(0)];
        self.table.is_reversed = false;
        self.arrange();
    }

    fn arrange(&mut self) {
        self.table.arrange(self.filter.value());
        self.move_by(isize::MIN);
    }

    fn move_by(&mut self, rows: isize) {
        self.cursor = self
            .cursor
            .saturating_add_signed(rows)
            .min(self.table.len().saturating_sub(1));
        self.scroll.follow();
    }

    fn tell(&mut self, title: &str, paragraphs: Vec<String>) {
        self.note = Some(Menu::new(
            title,
            paragraphs.into_iter().map(Item::prose).collect(),
        ));
    }

    fn describe(&mut self, mut paragraphs: Vec<String>) {
        if let Some(entry) = self.table.get(self.cursor) {
            paragraphs.extend(figures::paragraphs(&entry.figures));
            self.tell(&entry.place.clone(), paragraphs);
        }
    }

    fn open(&mut self) -> Next {
        let Some(entry) = self.table.get(self.cursor) else {
            return Next::Stay;
        };
        let Some(build) = &entry.build else {
            self.describe(vec![
                "It came with no IR, so there are no passes to explore.".to_owned(),
            ]);
            return Next::Stay;
        };
        let opening = Opening {
            function: Some(entry.figures.name.clone()),
            ..self.opening.clone()
        };
        Next::Load(Loading::new(build, &self.options, opening).opened_from("builds"))
    }
}
