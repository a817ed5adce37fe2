//! Internal to dsgseg: choosing cuts, from probabilities or from words alone.
