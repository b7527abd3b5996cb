//! Reports that have been cut and scribbled on.

use crate::open::{Input, Options};
use crate::render::note;
use crate::study::triage::{Means, export, investigate};
use proptest::prelude::*;
use proptest::sample::{Index, select};

const PASTES: [&str; 11] = [
    include_str!("../../tests/pastes/issue.md"),
    include_str!("../../tests/pastes/fragments-issue.md"),
    include_str!("../../tests/pastes/check-only.txt"),
    include_str!("../../tests/pastes/before-and-after.log"),
    include_str!("../../tests/pastes/calls.dump"),
    include_str!("../../tests/pastes/filecheck-failure.log"),
    include_str!("../../tests/reports/assembly-only.md"),
    include_str!("../../tests/reports/backtrace-only.md"),
    include_str!("../../tests/reports/ir-hidden-by-fragment.md"),
    include_str!("../../tests/reports/lit-tmpfile.log"),
    include_str!("../../tests/reports/verifier-log.log"),
];
const DEBRIS: [&str; 24] = [
    "",
    "...",
    "\n",
    "\n...\n",
    "\n```\n",
    "> ",
    "\n+",
    "\n-",
    "|",
    "é",
    "[[",
    "{{",
    "\"",
    "(",
    ",",
    " = ",
    "%9",
    "%bb.7",
    ".sub1",
    "$vcc",
    "4000000000",
    "\nbb.0:\n",
    "\nname: x\n",
    "\nAfter:\n",
];

proptest! {
    #![proptest_config(crate::testing::seeded(150))]

    #[test]
    fn a_damaged_paste_is_refused_or_gets_a_report_and_a_test(
        paste in select(&PASTES[..]),
        damage in prop::collection::vec((any::<Index>(), select(&[0, 0, 3, 12, 60, 400][..]), select(&DEBRIS[..])), 1..8),
    ) {
        let mut bytes = paste.as_bytes().to_vec();
        for (place, length, debris) in damage {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), debris.bytes());
        }
        // No llc is at this path.
        let options = Options { llc: Some("".into()), ..Options::default() };
        if let Ok(input) = Input::from_bytes_for_report("paste", &bytes, &options) {
            let note = investigate(&input, None, &Means::without_llc(&options), note::write);
            prop_assert!(note.as_ref().is_ok_and(|note| note.starts_with("**")), "{note:?}");
            if input.module.functions.is_empty() {
                return Ok(());
            }
            match export(&input, Some(0), None, None) {
                Ok(test) => prop_assert!(test.text.contains("-LABEL: name: ")),
                Err(error) => prop_assert!(error.to_string().contains("too damaged"), "{error}"),
            }
        }
    }
}
