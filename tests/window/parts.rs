//! An export in several files, dropped on one side or named by a pattern.

use crate::user::User;

fn user_with_parts() -> User {
    let user = User::new();
    user.write("all.csv", "id,amount\nK1,1.00\nK2,2.00\nK3,3.00\n");
    user.write("e-1.csv", "id,amount\nK1,1.00\nK2,2.00\n");
    user.write("e-2.csv", "id,amount\nK3,3.00\n");
    user
}

#[test]
fn files_dropped_on_one_side_are_its_parts() {
    let mut user = user_with_parts();
    user.click("Go to Compare");
    user.drop_on("Drop a file here", &["all.csv"]);
    user.drop_on("Drop a file here", &["e-2.csv", "e-1.csv"]);
    user.sees("2 parts");
    user.sees("e-1.csv and 1 more");
    user.click("Run: Compare");
    user.sees("No differences in 3");
    user.click("‹ Files and settings");
    user.drop_on("2 parts", &["e-2.csv"]);
    user.sees_no("2 parts");
}

#[test]
fn two_files_dropped_on_an_empty_task_are_its_sides() {
    let mut user = user_with_parts();
    user.click("Go to Compare");
    user.drop_on("Drop a file here", &["e-1.csv", "e-2.csv"]);
    user.sees_no("Drop a file here");
    user.sees_no("2 parts");
}

#[test]
fn a_pattern_that_fits_parts_is_asked_about() {
    let mut user = user_with_parts();
    user.click("Go to Compare");
    user.drop_on("Drop a file here", &["all.csv"]);
    user.drop_on("Drop a file here", &["e-*.csv"]);
    user.sees("Read only the newest");
    user.click("Read them all as one");
    user.sees("2 parts");
}
