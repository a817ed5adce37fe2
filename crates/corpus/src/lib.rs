//! Internal to dsgseg: documents, segmentations and corpus readers.
