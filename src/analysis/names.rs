//! Functions by the names that their authors gave them.

use std::borrow::Cow;

/// A C++ name demangled, and any other as it is.
pub fn readable_name(symbol: &str) -> Cow<'_, str> {
    // Without the prefix, a plain name such as `f` would be taken for a type.
    let parsed = Some(symbol).filter(|symbol| symbol.starts_with("_Z"));
    let parsed = parsed.and_then(|symbol| cpp_demangle::Symbol::new(symbol).ok());
    match parsed.and_then(|parsed| parsed.demangle().ok()) {
        Some(demangled) => demangled.into(),
        None => symbol.into(),
    }
}

/// A name of at most `width` characters. It gives up its parameters, then its template arguments, then its start.
pub fn short_name(symbol: &str, width: usize) -> String {
    let mut forms = vec![readable_name(symbol).into_owned()];
    if let Some(bare) = without_parameters(symbol) {
        let outline = bare.split_once('<').map(|(name, _)| format!("{name}<…>"));
        forms.push(bare);
        forms.extend(outline);
    }
    let length = |form: &String| form.chars().count();
    if let Some(form) = forms.iter().find(|form| length(form) <= width) {
        return form.clone();
    }
    let shortest = &forms[forms.len() - 1];
    let end = shortest.chars().skip(length(shortest) + 1 - width);
    std::iter::once('…').chain(end).take(width).collect()
}

/// `None` unless it is a C++ name.
fn without_parameters(symbol: &str) -> Option<String> {
    if !symbol.starts_with("_Z") {
        return None;
    }
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let parsed = cpp_demangle::Symbol::new(symbol).ok()?;
    parsed.demangle_with_options(&options).ok()
}

/// Whether a person could mean this symbol by `wanted`: demangled, or without its parameters, template arguments or scope.
pub fn answers_to(symbol: &str, wanted: &str) -> bool {
    if readable_name(symbol) == wanted {
        return true;
    }
    let Some(bare) = without_parameters(symbol) else {
        return false;
    };
    let untemplated = bare.split('<').next().unwrap_or(&bare);
    let is_it = |name: &str| name == wanted || name.ends_with(&format!("::{wanted}"));
    is_it(&bare) || is_it(untemplated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_answers_to_each_of_its_names() {
        let symbol = "_ZN2ns4gemmILi64EEEvPf";
        assert_eq!(readable_name(symbol), "void ns::gemm<64>(float*)");
        for name in [
            &readable_name(symbol),
            "ns::gemm<64>",
            "gemm<64>",
            "ns::gemm",
            "gemm",
        ] {
            assert!(answers_to(symbol, name), "{name}");
        }
        for name in ["emm", "ns", "gemm<32>"] {
            assert!(!answers_to(symbol, name), "{name}");
        }
        assert_eq!(readable_name("f"), "f");
    }

    #[test]
    fn a_long_name_keeps_what_tells_it_apart() {
        let symbol = "_ZN2ns4gemmILi6400EEEvPf";
        for name in [
            "void ns::gemm<6400>(float*)",
            "ns::gemm<6400>",
            "ns::gemm<…>",
            "…gemm<…>",
            "",
        ] {
            assert_eq!(short_name(symbol, name.chars().count()), name);
        }
    }
}
