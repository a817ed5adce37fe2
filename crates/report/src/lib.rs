//! Internal to dsgseg: tables, comparisons and the report page.
