//! Internal to dsgseg: training, checkpoints and saved models.
