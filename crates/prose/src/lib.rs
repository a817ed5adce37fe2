//! Internal to dsgseg: sentences and permitted cuts in text as people write it.
