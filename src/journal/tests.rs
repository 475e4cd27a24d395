use super::*;

fn open_in(folder: &tempfile::TempDir) -> Journal {
    Journal::open(folder.path().join("j.db")).unwrap()
}

#[test]
fn items_are_found_by_key_and_tag_from_another_connection() {
    let folder = tempfile::tempdir().unwrap();
    let writer = open_in(&folder);
    let reader = open_in(&folder);
    let mut keys = Vec::new();
    for n in 0..6 {
        let parity = if n % 2 == 0 { "even" } else { "odd" };
        keys.push(writer.write(&[n], &[parity, "all", "all"]).unwrap());
    }
    let values = |items: Result<Vec<Item>>| {
        items
            .unwrap()
            .iter()
            .map(|item| item.value[0])
            .collect::<Vec<_>>()
    };
    assert_eq!(values(reader.read(keys[1], 3, &Wait::default())), [2, 3, 4]);
    assert_eq!(
        values(reader.read_tag(0, "odd", usize::MAX, &Wait::default())),
        [1, 3, 5]
    );
    assert_eq!(values(reader.head(2, Some("even"))), [2, 4]);
    assert_eq!(
        reader.older(keys[2], Some("even")).unwrap(),
        Some(Item {
            key: keys[0],
            value: vec![0],
            tags: vec!["all".into(), "even".into()]
        })
    );
    assert_eq!(
        (
            reader.newer(keys[4], None).unwrap().unwrap().key,
            reader.newer(keys[5], None).unwrap()
        ),
        (keys[5], None)
    );
}

#[test]
fn a_read_sleeps_until_it_has_enough_or_gives_up() {
    let folder = tempfile::tempdir().unwrap();
    let reader = open_in(&folder);
    let other = open_in(&folder);
    let wait = |at_least, timeout| Wait {
        at_least,
        timeout,
        ..Wait::default()
    };
    std::thread::scope(|scope| {
        let reading = scope.spawn(|| reader.read(0, 10, &wait(2, None)).unwrap());
        for journal in [&reader, &other] {
            journal.write(b"x", &[]).unwrap();
        }
        assert_eq!(reading.join().unwrap().len(), 2);
    });
    assert_eq!(
        reader
            .read(0, 10, &wait(3, Some(Duration::from_millis(20))))
            .unwrap()
            .len(),
        2
    );
    let cancelled = wait(3, None);
    cancelled.control.cancel();
    assert_eq!(reader.read(0, 10, &cancelled).unwrap().len(), 2);
}

#[test]
fn keys_rise_even_if_the_clock_falls_back() {
    let folder = tempfile::tempdir().unwrap();
    let journal = open_in(&folder);
    journal
        .connection
        .lock()
        .execute("INSERT INTO items VALUES (1 << 62, x'')", [])
        .unwrap();
    assert_eq!(journal.write(b"", &[]).unwrap(), (1 << 62) + 1);
}
