//! Pairs and steps that are suggested from the data.

use crate::user::User;

const ROWS: usize = 5_000;
const PRODUCTS: [(&str, &str); 3] = [("S1", "Savings"), ("C1", "Current"), ("L9", "Loan")];

/// Opens two systems' lists of accounts. Two balances and one product truly differ.
fn two_systems() -> User {
    let mut core = "BR,ACCT,PROD,STAT,BAL_CENTS\n".to_owned();
    let mut report = Vec::new();
    for row in 0..ROWS {
        let (branch, number) = (10 + row % 20, 1 + row / 20);
        let cents = row * 7919 % 1_000_003;
        let status = if row % 41 == 0 { "X" } else { "A" };
        core += &format!(
            "{branch},{number:04},{},{status},{cents}\n",
            PRODUCTS[row % 3].0
        );
        if status == "A" {
            let cents = cents + if row == 7 || row == 4_000 { 25 } else { 0 };
            let product = PRODUCTS[(row + usize::from(row == 99)) % 3].1;
            let (whole, fraction) = (cents / 100, cents % 100);
            report.push(format!(
                "{branch}-{number:04},{product},{whole}.{fraction:02}\n"
            ));
        }
    }
    fastrand::Rng::with_seed(1).shuffle(&mut report);
    let report = format!("account,product,balance\n{}", report.concat());
    User::with_files(&[("core.csv", &core), ("report.csv", &report)])
}

#[test]
fn two_systems_are_reconciled_by_clicks_alone() {
    let mut user = two_systems();
    user.sees("account in report.csv looks like BR and ACCT in core.csv, joined with \"-\"");
    user.click("Join them");
    user.sees("C1 for Current, L9 for Loan, S1 for Savings");
    user.click("Translate the codes");
    user.click("Multiply by 0.01");
    user.sees_no("No thanks");
    user.click("Run: Compare");
    user.sees("STAT is \"X\"");
    user.click("Drop those rows");
    user.sees("3 of 4,878 accounts differ, by -0.50 in all");
    user.sees_no("No thanks");
}

#[test]
fn a_result_offers_a_step_for_a_column_before_ignoring_it() {
    let mut user = two_systems();
    user.click("Join them");
    user.click("Use these pairs");
    user.click("Run: Compare");
    user.sees_no("Ignore it");
    user.click("Translate the codes");
    user.click("Multiply by 0.01");
    user.click("Drop those rows");
    user.sees("3 of 4,878 accounts differ");
}

#[test]
fn suggested_codes_can_be_edited_and_a_hint_declined() {
    let mut user = two_systems();
    user.click("Join them");
    user.click("Translate the codes");
    user.click("No thanks");
    user.click("2. Translate PROD");
    user.fill("Meaning 1", "Cheque");
    user.fill("Code 4", "C1");
    user.sees("A code can be listed only once");
    user.fill("Code 4", "Z");
    user.fill("Meaning 4", "Other");
    user.click("Done");
    user.sees("C1 to Cheque, L9 to Loan, S1 to Savings, Z to Other");
    user.sees_no("Multiply by 0.01");
}

#[test]
fn three_files_with_three_sets_of_names_are_asked_about_once_each() {
    let mut user = User::with_files(&[
        ("a.csv", "id,name,balance\nk1,Ann,1.50\nk2,Bob,2.50\n"),
        ("b.csv", "Saldo,Nr,Kunde\n1.50,k1,Ann\n2.50,k2,Bob\n"),
        ("c.csv", "client,solde,no\nAnn,1.50,k1\nBob,2.75,k2\n"),
    ]);
    user.sees("Which column of b.csv");
    user.click("Use these pairs");
    user.sees("Which column of c.csv");
    user.click("Use these pairs");
    user.sees_no("Which column of");
    user.click("Run: Compare");
    user.sees("1 of 2 ");
}
