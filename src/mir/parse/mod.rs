//! Reads `.mir` files: YAML documents around an optional IR module and one body for each function.

mod body;
mod dump;
mod excerpt;
mod float_accesses;
mod instruction;
mod ir;
mod missing_blocks;
mod registers;
mod restyle;
mod shape;
mod stand_ins;
mod target;
mod tokens;
mod yaml;

use super::target::Arch;
use super::{Diagnostic, Function, Module};
pub use dump::parse_dump;
pub use excerpt::{CUT, Excerpt, parse_excerpt};
pub use restyle::in_llc_style;
pub use target::TargetRequest;

pub struct Parsed {
    pub module: Module,
    pub warnings: Vec<Diagnostic>,
}

/// Expects `\n` line ends and no byte-order mark.
pub fn parse(source: &str, request: &TargetRequest) -> Result<Parsed, Diagnostic> {
    let file = yaml::split(source)?;
    let ir = ir::IrModule::read(file.preamble);
    let mut warnings = Vec::new();
    let mut functions = Vec::new();
    let ir_types = std::cell::LazyCell::new(|| float_accesses::IrTypes::read(file.preamble));
    let mut names = rustc_hash::FxHashSet::default();
    let mut unnamed = ir.unnamed_functions().into_iter();
    for mut document in file.functions {
        // IR knows such a function by a number, which its MIR does not repeat.
        if document.name.is_empty() {
            document.name = unnamed.next().unwrap_or(names.len() as u32).to_string();
        }
        if !names.insert(document.name.clone()) {
            let message = "an earlier function has this name, and llc refuses a file with two";
            warnings.push(Diagnostic::at(source, document.name_line, message));
        }
        let mut function = declare(document.name, &ir, request, &mut warnings)?;
        function.header = document.header;
        for key in document.unknown_keys {
            let message = format!(
                "LLVM {} has no key `{key}`, so it is only passed on",
                function.llvm()
            );
            warnings
                .push(Diagnostic::at(source, key, message).about_unknown(format!("key `{key}`")));
        }

        let mut reader = body::Reader::new(source, function, &mut warnings);
        reader.read_register_list(document.registers)?;
        let mut function = reader.read_body(document.body)?;
        if function.subtarget.arch == Arch::AArch64 {
            function.float_accesses = ir_types.float_accesses(&function);
        }
        shape::check_nesting(source, &function)?;
        shape::check_values(source, &function, &mut warnings)?;
        functions.push(function);
    }
    Ok(Parsed {
        module: Module {
            preamble: file.preamble.to_owned(),
            functions,
        },
        warnings,
    })
}

/// A function with no body yet.
fn declare(
    name: String,
    ir: &ir::IrModule,
    request: &TargetRequest,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Function, Diagnostic> {
    let definition = ir.definition(&name);
    let mut function = Function::new(
        name,
        request.resolve(ir.triple, &definition.attributes, warnings)?,
    );
    function.convention = definition.convention;
    function.attributes = definition.attributes;
    function.parameters = definition.parameters;
    function.work_group_size = definition.work_group_size;
    Ok(function)
}
