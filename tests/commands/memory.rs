//! Peak memory stays within the budget, on inputs several times larger than it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Stdio;

use crate::folder::{Folder, lines};

const MIB: u64 = 1 << 20;
const BUDGET_MIB: u64 = 4;
/// What the program may take beyond its budget.
const ALLOWANCE_MIB: u64 = 32;
/// How much of that is set aside for the code of a release build.
const CODE_MIB: u64 = 10;
/// Each of two files has this many rows, which makes over 110 MiB in all.
const ROWS: u64 = 120_000;
/// Long rows reach that size in the time that an unoptimised build needs for few rows.
const PADDING_BYTES: usize = 470;

/// Writes a header and a line for each number below [`ROWS`], in an order that `stride` shuffles.
fn write_shuffled(
    folder: &Folder,
    name: &str,
    header: &str,
    stride: u64,
    line: impl Fn(u64) -> String,
) {
    let mut file = BufWriter::new(File::create(folder.path(name)).unwrap());
    file.write_all(header.as_bytes()).unwrap();
    for position in 0..ROWS {
        writeln!(file, "{}", line(position * stride % ROWS)).unwrap();
    }
    file.flush().unwrap();
    assert!(2 * file.get_ref().metadata().unwrap().len() > 3 * (BUDGET_MIB + ALLOWANCE_MIB) * MIB);
}

/// Primes, so that each visits every row once.
const STRIDES: [u64; 2] = [7919, 104_729];

/// Returns the process's peak resident memory so far, or `None` once it has ended.
///
/// The program's own code is left out, since an unoptimised build has several times as much.
/// `getrusage` will not do here: it cannot leave that out, and its figure starts from the peak of
/// the parent, in which other tests are running.
fn peak_kib(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib = |name: &str| -> Option<u64> {
        let figure = status.lines().find_map(|line| line.strip_prefix(name))?;
        figure.trim().strip_suffix(" kB")?.parse().ok()
    };
    kib("VmHWM:")?.checked_sub(kib("RssFile:")?)
}

#[track_caller]
fn assert_keeps_to_budget(folder: &Folder, arguments: &str, exit_code: i32) {
    let mut command = folder.command(&format!("{arguments} --memory {BUDGET_MIB}MiB"));
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak_mib = 0;
    while child.try_wait().unwrap().is_none() {
        if let Some(kib) = peak_kib(child.id()) {
            peak_mib = CODE_MIB + kib.div_ceil(1024);
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(exit_code), "{message}");
    assert!(
        (1..=BUDGET_MIB + ALLOWANCE_MIB).contains(&peak_mib),
        "{arguments} took {peak_mib} MiB"
    );
}

#[test]
fn comparing_shuffled_files_with_many_differences_keeps_to_the_budget() {
    let folder = Folder::with(&[]);
    let memo = "m".repeat(PADDING_BYTES);
    // A third of the rows have one key, which is itself many times the budget.
    let account = |row: u64| if row.is_multiple_of(3) { 0 } else { row };
    let header = "account,amount,memo\n";
    write_shuffled(&folder, "a.csv", header, STRIDES[0], |row| {
        format!("A{},{row}.25,{memo}", account(row))
    });
    write_shuffled(&folder, "b.csv", header, STRIDES[1], |row| {
        format!("A{},{}.25,{memo}", account(row), row + row % 2)
    });
    let arguments = "compare a.csv b.csv --key account --sum amount -o out.csv";
    assert_keeps_to_budget(&folder, arguments, 1);
}

#[test]
fn subtracting_keeps_to_the_budget() {
    let folder = Folder::with(&[]);
    let page = "p".repeat(PADDING_BYTES);
    let address = |row: u64| format!("https://site-{row}.example/{page}");
    write_shuffled(&folder, "index.txt", "", STRIDES[0], address);
    write_shuffled(&folder, "crawl.txt", "", STRIDES[1], |row| {
        address(row + ROWS / 2)
    });
    let arguments = "subtract index.txt crawl.txt --force -o out.txt";
    assert_keeps_to_budget(&folder, arguments, 0);
}

#[test]
fn matching_keeps_to_the_budget_with_one_amount_and_with_nothing_in_common() {
    let folder = Folder::with(&[]);
    let word = |mut number: u64| -> String {
        let mut next_letter = || {
            number = number
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            char::from(b'a' + (number >> 33) as u8 % 26)
        };
        (0..7).map(|_| next_letter()).collect()
    };
    let book = |units: &dyn Fn(u64) -> u64| {
        let row = |row: usize| {
            let row = row as u64;
            let name = format!("{} {}", word(row % 300), word(300 + row / 300));
            format!("2026-03-{:02},{name},{}.99", 1 + row % 28, units(row))
        };
        format!("date,payee,amount\n{}", lines(0..50_000, row))
    };
    folder.write("members.csv", book(&|_| 9));
    folder.write("even.csv", book(&|row| 2 * row));
    folder.write("odd.csv", book(&|row| 2 * (row * 7919 % 50_000) + 1));
    folder.write("dues.csv", book(&|_| 9));
    assert_keeps_to_budget(&folder, "match members.csv dues.csv -o out.csv", 0);
    assert_keeps_to_budget(&folder, "match even.csv odd.csv -o out.csv", 1);
}

#[test]
fn matching_keeps_to_the_budget() {
    let folder = Folder::with(&[]);
    let description = "d".repeat(PADDING_BYTES);
    let payment = |row: u64| {
        let day = 1 + row % 28;
        format!("2026-03-{day:02},INV-{row},{}.50,{description}", row + 1)
    };
    let header = "date,reference,amount,description\n";
    write_shuffled(&folder, "bank.csv", header, STRIDES[0], payment);
    write_shuffled(&folder, "books.csv", header, STRIDES[1], |row| {
        payment(row + 100)
    });
    assert_keeps_to_budget(&folder, "match bank.csv books.csv -o out.csv", 1);
}
