//! Internal to dsgseg: experiment files and sweeps.
