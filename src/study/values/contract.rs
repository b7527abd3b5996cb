//! What a build says of a kernel's arguments. Triton compiles for the types and the divisibility in its `.ttir`.

use crate::analysis::values::{Contract, Hint};
use crate::exec::Filling;
use crate::mir::Function;
use crate::open::Input;
use crate::open::files::read_text;

pub fn of(input: &Input, function: &Function) -> Contract {
    let source = input.build().and_then(|build| {
        let mut paths = ["ttir", "ttgir"]
            .iter()
            .map(|extension| build.ir.with_extension(extension));
        paths.find_map(|path| read_text(&path).ok())
    });
    Contract {
        hints: hints(&source.unwrap_or_default(), &function.name),
        threads: input.threads(function),
    }
}

fn hints(source: &str, kernel: &str) -> Vec<Hint> {
    let Some((_, rest)) = source.split_once(&format!("tt.func public @{kernel}(")) else {
        return Vec::new();
    };
    let signature = rest.lines().next().unwrap_or_default();
    signature.split('%').skip(1).map(hint).collect()
}

fn hint(argument: &str) -> Hint {
    let word_after = |start: &str| {
        let (_, rest) = argument.split_once(start)?;
        rest.split(|next: char| !next.is_ascii_alphanumeric())
            .next()
    };
    let filling = |element: &str| match element {
        "i1" => Some(Filling::I8),
        _ if element.starts_with("f8") => Some(Filling::F8),
        _ => element.parse().ok(),
    };
    let divisor = word_after("tt.divisibility = ")
        .and_then(|digits| digits.parse::<std::num::NonZeroU16>().ok());
    Hint {
        multiple_of: divisor.map(|divisor| divisor.get().into()),
        filling: word_after("!tt.ptr<").and_then(filling),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_has_its_type_and_divisibility() {
        let source = "module {\n  tt.func public @k(%x: !tt.ptr<bf16> {tt.divisibility = 16 : i32} loc(\"x\"(#loc)), \
            %s: f32, %n: i32 {tt.divisibility = 8 : i32}) attributes {noinline = false} {\n    %c = arith.constant 1";
        let found: Vec<_> = hints(source, "k")
            .iter()
            .map(|hint| (hint.filling, hint.multiple_of))
            .collect();
        assert_eq!(
            found,
            [
                (Some(Filling::Bf16), Some(16)),
                (None, None),
                (None, Some(8))
            ]
        );
    }
}
