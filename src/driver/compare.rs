//! Sets the runs of several rules side by side.
