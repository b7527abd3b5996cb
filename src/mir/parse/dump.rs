//! Reads the body of a function that is already known, as a later pass left it. It need not be in SSA form.

use super::body::{Reader, infer_successors};
use super::tokens::{Cursor, lines};
use crate::mir::Function;

/// `model` gives the name, the target and the attributes. Each line of the body is one label, list or instruction.
/// One that cannot be read is left out, and noted in `Gaps`.
pub fn parse_dump(model: &Function, body: &str, states_successors: bool) -> Function {
    let mut warnings = Vec::new();
    let mut reader = Reader::new(body, model.without_body(), &mut warnings);
    reader.is_lenient = true;
    for line in lines(body) {
        if reader.line(Cursor(line)).is_err() {
            reader.function.gaps.lacks_lines = true;
        }
        reader.warnings.clear();
    }
    let mut function = reader.function;
    super::stand_ins::supply_operands(&mut function);
    super::excerpt::drop_implied_ties(&mut function);
    if !states_successors {
        infer_successors(&mut function);
    }
    function
}
