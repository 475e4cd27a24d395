use crate::user::User;

#[test]
fn the_sample_gives_a_list_to_export() {
    let mut user = User::with(&[]);
    user.click("Delete list");
    user.click("Try a sample");
    user.click("Run: Make the list");
    user.sees("of 600");
    assert!(user.export("delete.txt").starts_with("https://docs.example.com/"));
}
