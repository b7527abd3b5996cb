//! Short names for wide physical registers, for a reader and not for llc.

use regex_lite::Regex;
use std::sync::LazyLock;

/// `$agpr0_agpr1_agpr2_agpr3` becomes `$agpr[0:3]`, since one such name can be wider than the screen.
pub fn with_short_tuples(text: &str) -> String {
    static TUPLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\$[sva]gpr)(\d+)(?:_[sva]gpr(\d+))+").expect("the pattern is valid")
    });
    TUPLE.replace_all(text, "$1[$2:$3]").into_owned()
}
