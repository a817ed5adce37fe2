//! Internal to dsgseg: Pk, WindowDiff, boundary F1 and significance tests.
