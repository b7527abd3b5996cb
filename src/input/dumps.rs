//! Cuts a log of `-print-after-all` or `-print-changed` into one function's dumps.

use super::kind::{DUMP_END, DUMP_START};
use memchr::memmem;

const BANNER: &str = "*** IR Dump ";

/// A machine function as one pass left it.
#[derive(Clone, Copy)]
pub struct Dump<'a> {
    /// As llc's options spell it, where the banner says.
    pub pass: &'a str,
    /// From `# Machine code for function` to its last instruction.
    pub text: &'a str,
}

/// In order. Of a log that holds several compiles of the function, it gives the first.
pub fn of_function<'a>(log: &'a str, name: &str) -> Vec<Dump<'a>> {
    let title = format!("{DUMP_START}{name}: ");
    let mut dumps: Vec<Dump> = Vec::new();
    let mut about_to_run = None;
    for start in memmem::find_iter(log.as_bytes(), &title) {
        let Some(length) = memmem::find(&log.as_bytes()[start..], DUMP_END.as_bytes()) else {
            break;
        };
        let banner = log[..start].lines().rev().nth(1).unwrap_or_default();
        let pass = match banner
            .split_once(BANNER)
            .and_then(|(_, rest)| rest.split_once(' '))
        {
            Some(("After", rest)) => pass_in(rest),
            // What one pass is given is what the one before it left.
            Some(("Before", rest)) => about_to_run.replace(pass_in(rest)).unwrap_or("amdgpu-isel"),
            _ => continue,
        };
        let text = &log[start..start + length];
        let is_final = |text: &str| {
            text.lines()
                .next()
                .is_some_and(|line| line.contains("NoVRegs"))
        };
        if dumps.last().is_some_and(|last| is_final(last.text))
            && !is_final(text)
            && dumps.len() > 1
        {
            break;
        }
        dumps.push(Dump { pass, text });
    }
    dumps
}

/// From `SI Fold Operands (si-fold-operands) on f ***`, or the new pass manager's `SIFoldOperandsPass on f ***`.
fn pass_in(banner: &str) -> &str {
    let banner = banner.split(" ***").next().unwrap_or(banner);
    let end = banner
        .find(") on ")
        .or(banner.strip_suffix(')').map(str::len));
    let argument = end.and_then(|end| banner[..end].rsplit_once('('));
    match argument {
        Some((_, argument)) => argument,
        None => banner.split(" on ").next().unwrap_or(banner),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_of_banner_names_the_pass_that_left_the_dump() {
        let dump = |banner: &str, name: &str| {
            format!("{banner}\n# {DUMP_START}{name}: IsSSA\n# {DUMP_END} {name}.\n")
        };
        let log = [
            dump("# *** IR Dump After Machine CSE (machine-cse) ***:", "f"),
            dump("# *** IR Dump After Other (other) ***:", "g"),
            dump("*** IR Dump After Sink (late) (machine-sink) on f ***", "f"),
            dump("; *** IR Dump After MachineLICMPass on f ***", "f"),
        ]
        .concat();
        let passes: Vec<_> = of_function(&log, "f")
            .iter()
            .map(|dump| dump.pass)
            .collect();
        assert_eq!(passes, ["machine-cse", "machine-sink", "MachineLICMPass"]);
    }
}
