//! Which type each buffer is shown as: the one asked for, or else its file's, its filling's or the build's.

use super::Request;
use super::array::{Format, element_name, element_named};
use crate::analysis::values::Hint;
use crate::exec::matrix::Element;
use crate::exec::{Argument, Filling};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;

/// An 8-bit filling stands for several formats.
fn element_of(filling: Filling) -> Option<Element> {
    element_named(&filling.to_string()).ok()
}

pub fn of(request: &Request, hints: &[Hint]) -> Result<BTreeMap<usize, Format>> {
    let mut formats = BTreeMap::new();
    let unshaped = |element| Format {
        element,
        shape: None,
    };
    for (index, hint) in hints.iter().enumerate() {
        formats.extend(
            hint.filling
                .and_then(element_of)
                .map(|element| (index, unshaped(element))),
        );
    }
    for (index, argument) in request.launch.arguments.iter().enumerate() {
        if let Argument::Filled(filling) = argument {
            formats.extend(element_of(*filling).map(|element| (index, unshaped(element))));
        }
    }
    for (&index, own) in &request.file_formats {
        let mut format = own.clone();
        // Integers may be the bits of anything, as they must be for a type that NumPy lacks.
        if let Some(built) = formats.get(&index) {
            let may_be_bits =
                own.element.is_integer() && [8, built.element.bits()].contains(&own.element.bits());
            ensure!(
                own.element == built.element
                    || may_be_bits
                    || request.asked_formats.contains_key(&index),
                "argument {index} is an array of {}, and the kernel was built for {}; with --type, its bytes are passed as they are",
                element_name(own.element),
                element_name(built.element)
            );
            if !built.element.is_integer() {
                format = own.changed_to(built);
            }
        }
        formats.insert(index, format);
    }
    for (&index, asked) in &request.asked_formats {
        let format = formats
            .get(&index)
            .map_or(asked.clone(), |own| own.changed_to(asked));
        formats.insert(index, format);
    }
    Ok(formats)
}
