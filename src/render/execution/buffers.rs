//! Buffers, as words or as numbers.

use crate::analysis::count;
use crate::exec::Buffer;
use crate::exec::matrix::Element;
use crate::study::execute::{Array, Entry, Number, element_name};

const PER_ROW: usize = 8;
const MOST_ROWS: usize = 64;
/// A larger matrix shows this many rows and columns at each end.
const EDGE: usize = 4;

pub fn buffer_text(buffer: &Buffer, array: Option<&Array>) -> String {
    let (contents, count) = match array {
        Some(array) => (described(array), array.entries.len()),
        None => (count(buffer.words.len(), "word"), buffer.words.len()),
    };
    let title = format!("Argument {} points to {contents}", buffer.argument);
    if !buffer.is_written && count > PER_ROW * PER_ROW {
        return format!("{title}, which the run did not write.\n");
    }
    let body = match array {
        Some(array) if array.shape.len() > 1 => matrix_rows(array),
        Some(array) => list_rows(
            "index",
            array
                .entries
                .iter()
                .map(|&entry| cell(array.element, entry)),
        ),
        None => list_rows("word", buffer.words.iter().map(|word| word.to_string())),
    };
    let unknown = match array.map_or(0, Array::unknown_count) {
        0 => String::new(),
        unknown => format!("  Not known: {unknown} of {count}. ? is undefined, and ~ is opaque.\n"),
    };
    format!("{title}:\n{body}{unknown}")
}

fn described(array: &Array) -> String {
    let sizes: Vec<_> = array.shape.iter().map(usize::to_string).collect();
    let sizes = if sizes.is_empty() {
        "1".to_owned()
    } else {
        sizes.join(" × ")
    };
    format!("{sizes} {}", element_name(array.element))
}

fn list_rows(noun: &str, cells: impl ExactSizeIterator<Item = String>) -> String {
    let is_cut = cells.len() > MOST_ROWS * PER_ROW;
    let cells: Vec<_> = cells.take(MOST_ROWS * PER_ROW).collect();
    let mut text = String::new();
    for (row, own) in cells.chunks(PER_ROW).enumerate() {
        text += &format!(
            "  {noun} {:>3}:{}\n",
            row * PER_ROW,
            aligned(own, width_of(&cells))
        );
    }
    if is_cut {
        text += "  --json has the rest.\n";
    }
    text
}

/// The last dimension goes across, and the others go down.
fn matrix_rows(array: &Array) -> String {
    let columns = array.shape.last().map_or(1, |&columns| columns.max(1));
    let rows = array.entries.len() / columns;
    let mut labels = Vec::new();
    let mut cells = Vec::new();
    for row in ends_of(rows, 2 * EDGE) {
        labels.push(row.map_or(String::new(), |row| format!("row {row:>3}:")));
        cells.extend(ends_of(columns, EDGE).map(|column| match row.zip(column) {
            Some((row, column)) => cell(array.element, array.entries[row * columns + column]),
            None => "…".to_owned(),
        }));
    }
    let mut text = String::new();
    for (label, own) in labels
        .iter()
        .zip(cells.chunks(ends_of(columns, EDGE).count()))
    {
        text += &format!("  {label:>9}{}\n", aligned(own, width_of(&cells)));
    }
    if cells.len() < array.entries.len() {
        text += "  --json and --save have the rest.\n";
    }
    text
}

/// The first and last few indexes, with `None` for those between.
fn ends_of(count: usize, edge: usize) -> impl Iterator<Item = Option<usize>> {
    let is_cut = count > 2 * edge + 1;
    (0..count.min(2 * edge + 1)).map(move |place| match place {
        _ if !is_cut || place < edge => Some(place),
        _ if place == edge => None,
        _ => Some(count + place - 2 * edge - 1),
    })
}

fn width_of(cells: &[String]) -> usize {
    cells
        .iter()
        .map(|cell| cell.chars().count())
        .fold(10, usize::max)
}

fn aligned(cells: &[String], width: usize) -> String {
    cells
        .iter()
        .map(|cell| format!(" {cell:>width$}"))
        .collect()
}

pub fn cell(element: Element, entry: Entry) -> String {
    match entry {
        Entry::Known(bits) => number_text(Number::of(element, bits)),
        Entry::Opaque => "~".to_owned(),
        Entry::Undefined => "?".to_owned(),
    }
}

/// A float has up to six significant digits.
fn number_text(number: Number) -> String {
    match number {
        Number::Integer(integer) => integer.to_string(),
        Number::Float(float) => {
            let short: f64 = format!("{float:.5e}").parse().unwrap_or(float);
            if short == 0.0 || !short.is_finite() || (1e-3..1e6).contains(&short.abs()) {
                short.to_string()
            } else {
                format!("{short:e}")
            }
        }
    }
}
