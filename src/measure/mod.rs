//! Loops, bank moves, liveness, budgets, occupancy and cycles, each computed in one place. It knows nothing of passes.
