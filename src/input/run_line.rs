//! The target that a lit test asks llc for. The command is only read, never run.

use crate::mir::TargetRequest;
use crate::mir::target::Provenance;

#[derive(Debug, Default, PartialEq)]
pub struct RunLine {
    pub target: TargetRequest,
    pub is_unoptimised: bool,
}

impl RunLine {
    /// The first RUN line that names llc.
    pub fn find(text: &str) -> RunLine {
        let starts = memchr::memmem::find_iter(text.as_bytes(), "RUN:");
        let mut lines = starts.filter_map(|start| text[start + "RUN:".len()..].lines().next()).map(str::trim_end);
        let mut next_command = || {
            let mut command = lines.next()?.to_owned();
            while command.ends_with('\\') {
                command.pop();
                command.push_str(lines.next().unwrap_or_default());
            }
            Some(command)
        };
        let is_llc =
            |word: &str| word.rsplit(['/', '%']).next().is_some_and(|name| name == "llc" || name.starts_with("llc-"));
        let command = std::iter::from_fn(&mut next_command).find(|command| command.split_whitespace().any(is_llc));
        command.map_or_else(RunLine::default, |command| {
            RunLine::of_words(command.split_whitespace().skip_while(|word| !is_llc(word)))
        })
    }

    fn of_words<'a>(words: impl Iterator<Item = &'a str>) -> RunLine {
        let mut found = RunLine::default();
        let mut words = words.take_while(|word| *word != "|");
        while let Some(word) = words.next() {
            let option = word.trim_start_matches('-');
            let (name, attached) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
            let mut value =
                || attached.or_else(|| words.next()).unwrap_or_default().trim_matches(['"', '\'']).to_owned();
            match name {
                "mtriple" => found.target.triple = Some(value()),
                "march" => found.target.triple = found.target.triple.take().or(Some(value())),
                "mcpu" => found.target.cpu = Some((value(), Provenance::RunLine)),
                "mattr" => {
                    let all: Vec<_> = found.target.features.take().into_iter().chain([value()]).collect();
                    found.target.features = Some(all.join(","));
                }
                "O0" => found.is_unoptimised = true,
                _ => {}
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_continued_command_up_to_the_pipe() {
        let text = "# RUN: opt -mcpu=other\n# RUN: not llc -O0 -mtriple amdgcn \\\n# RUN: --mcpu=gfx90a -mattr=+a -mattr=-b | x -mcpu=y\n";
        let target = TargetRequest {
            triple: Some("amdgcn".into()),
            cpu: Some(("gfx90a".into(), Provenance::RunLine)),
            features: Some("+a,-b".into()),
        };
        assert_eq!(RunLine::find(text), RunLine { target, is_unoptimised: true });
    }
}
