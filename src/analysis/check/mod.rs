//! Judges the MIR after a pass, with none of the logic of the passes or their rules.
