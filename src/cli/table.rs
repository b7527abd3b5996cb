//! Columns of figures.

use crate::study::finish::Finished;

/// A name on the left, figures on the right, and then a remark.
pub struct Table {
    rows: Vec<(Vec<String>, String)>,
}

impl Table {
    pub fn new(heads: &[&str], remark_head: &str) -> Table {
        let heads = heads.iter().map(|&head| head.to_owned()).collect();
        Table {
            rows: vec![(heads, remark_head.to_owned())],
        }
    }

    /// For `add_assembly`.
    pub fn of_assembly(first_head: &str) -> Table {
        let heads = [
            first_head,
            "loop instructions",
            "bank moves",
            "scratch accesses",
            "VGPRs",
            "AGPRs",
            "occupancy",
        ];
        Table::new(&heads, "")
    }

    pub fn add(&mut self, cells: Vec<String>, remark: &str) {
        self.rows.push((cells, remark.to_owned()));
    }

    /// A failure takes the remark's place.
    pub fn add_assembly(&mut self, name: &str, finished: &Finished, remark: &str) {
        let figures = finished.as_ref().map_or([None; 6], |assembly| {
            let measures = assembly.measures;
            [
                Some(measures.loop_instructions),
                Some(measures.bank_moves),
                Some(measures.scratch_accesses),
                measures.vgprs,
                measures.agprs,
                measures.occupancy,
            ]
        });
        let mut cells = vec![name.to_owned()];
        cells.extend(
            figures.map(|figure| figure.map_or("-".to_owned(), |figure| figure.to_string())),
        );
        let failure = finished
            .as_ref()
            .err()
            .and_then(|error| error.lines().next());
        self.add(cells, failure.unwrap_or(remark));
    }

    pub fn has_rows(&self) -> bool {
        self.rows.len() > 1
    }

    pub fn text(&self) -> String {
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|(cells, _)| cells.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let mut text = String::new();
        for (cells, remark) in &self.rows {
            let mut line = String::new();
            for (column, cell) in cells.iter().enumerate() {
                let width = width(column);
                line += &match column {
                    0 => format!("{cell:<width$}  "),
                    _ => format!("{cell:>width$}  "),
                };
            }
            text += (line + remark).trim_end();
            text.push('\n');
        }
        text
    }
}
