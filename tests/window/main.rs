//! The window, driven as a user would drive it.

mod compare;
mod compare_review;
mod delete_list;
mod grid;
mod history;
mod look_up;
mod match_rules;
mod match_workbench;
mod matching;
mod parts;
mod reading;
mod releases;
mod roll_forward;
mod sign_off;
mod statements;
mod steps;
mod suggestions;
mod user;
mod walk;
