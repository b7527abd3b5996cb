//! Columns of figures.

use crate::study::finish::Finished;

/// A name on the left, figures on the right, and then a remark.
pub struct Table {
    rows: Vec<(Vec<String>, String)>,
    word_columns: Vec<usize>,
    /// From this one on, a column is left out unless it has a figure above 0.
    first_optional: usize,
}

/// In characters. A longer name gets a line of its own, so that it pushes no figure off the screen.
const LONGEST_NAME: usize = 40;

fn has_long_name(cells: &[String]) -> bool {
    cells
        .first()
        .is_some_and(|name| name.chars().count() > LONGEST_NAME)
}

impl Table {
    pub fn new(heads: &[&str], remark_head: &str) -> Table {
        let heads = heads.iter().map(|&head| head.to_owned()).collect();
        Table {
            rows: vec![(heads, remark_head.to_owned())],
            word_columns: vec![0],
            first_optional: usize::MAX,
        }
    }

    /// With no name on the left, since the remark is long and says which row it is.
    pub fn of_figures(heads: &[&str], remark_head: &str) -> Table {
        Table {
            word_columns: Vec::new(),
            ..Table::new(heads, remark_head)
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
            "scratch bytes",
            "estimated cycles",
        ];
        Table {
            first_optional: heads.len() - 2,
            ..Table::new(&heads, "")
        }
    }

    pub fn add(&mut self, cells: Vec<String>, remark: &str) {
        self.rows.push((cells, remark.to_owned()));
    }

    /// A failure takes the remark's place.
    pub fn add_assembly(&mut self, name: &str, finished: &Finished, remark: &str) {
        let figures = finished.as_ref().map_or([None; 8], |assembly| {
            let measures = assembly.measures;
            [
                Some(measures.loop_instructions),
                Some(measures.bank_moves),
                Some(measures.scratch_accesses),
                measures.vgprs,
                measures.agprs,
                measures.occupancy,
                measures.scratch_bytes,
                measures.cycles,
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

    /// Sets these columns against the left, as the first is.
    pub fn with_words_in(mut self, columns: &[usize]) -> Table {
        self.word_columns.extend(columns);
        self
    }

    pub fn text(&self) -> String {
        let mut widths = Vec::new();
        for (cells, _) in &self.rows {
            widths.resize(widths.len().max(cells.len()), 0);
            let in_line = widths.iter_mut().zip(cells);
            for (width, cell) in in_line.skip(usize::from(has_long_name(cells))) {
                *width = cell.chars().count().clamp(*width, u16::MAX.into());
            }
        }
        let is_shown = |column: usize| {
            let mut cells = self.rows[1..]
                .iter()
                .filter_map(|(cells, _)| cells.get(column));
            column < self.first_optional || cells.any(|cell| cell != "-" && cell != "0")
        };
        let shown = Vec::from_iter((0..widths.len()).map(is_shown));
        let mut text = String::new();
        for (cells, remark) in &self.rows {
            let mut line = String::new();
            for (column, (cell, &width)) in cells.iter().zip(&widths).enumerate() {
                if !shown[column] {
                    continue;
                }
                line += &if column == 0 && has_long_name(cells) {
                    format!("{cell}\n{:width$}  ", "")
                } else if self.word_columns.contains(&column) {
                    format!("{cell:<width$}  ")
                } else {
                    format!("{cell:>width$}  ")
                };
            }
            text += (line + remark).trim_end();
            text.push('\n');
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn a_long_name_stands_above_its_figures() {
        let long = "x".repeat(200);
        let mut table = Table::new(&["name", "moves"], "");
        table.add(vec![long.clone(), "7".to_owned()], "");
        table.add(vec!["short".to_owned(), "12".to_owned()], "");
        assert_eq!(
            table.text(),
            format!("name   moves\n{long}\n           7\nshort     12\n")
        );
    }
}
