//! Tickets that were written for these tests, with the IDs that a careful reader finds in them.

use super::*;
use crate::lookup::likeness::Likeness;

type Sets<'a> = &'a [(&'a str, &'a [&'a str])];

/// The orders are the very numbers that the tickets also use for other things.
const ORDERS: &[&str] = &[
    "1",
    "2",
    "3",
    "10",
    "12",
    "20",
    "44",
    "45",
    "200",
    "555",
    "2026",
    "4477",
    "12000",
    "62704",
    "100204",
    "900123",
    "20260302",
    "5550104477",
];
const SHOP: Sets = &[
    ("order", ORDERS),
    ("user", &["usr_1030", "usr_1033", "usr_1039"]),
];

fn read(text: &str, sets: Sets) -> Ticket {
    let known_sets = sets.iter().map(|(entity, ids)| KnownSet {
        entity,
        likeness: Likeness::of_examples(ids),
        holds: Box::new(|id| ids.contains(&id)),
    });
    let known = Known {
        sets: known_sets.collect(),
        entities: sets.iter().map(|(entity, _)| *entity).collect(),
    };
    Ticket::read(text, &known)
}

/// Returns the IDs with a space between them, each after its entity type if that is named.
fn found(text: &str, sets: Sets) -> String {
    let mut ids = Vec::new();
    for Mention { id, entity } in read(text, sets).mentions {
        match entity {
            Some(entity) => ids.push(format!("{entity}:{id}")),
            None => ids.push(id),
        }
    }
    ids.join(" ")
}

#[track_caller]
fn check(sets: Sets, tickets: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in tickets {
        let ids = found(text, sets);
        if ids != *expected {
            wrong.push(format!("{text:?} gave {ids:?}, not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_list_gives_its_ids() {
    let list = "\u{feff}“u-1”,\r\n\n- u\u{200b}-2\n'u-3', u-4;u-5\nmy file, v2\n\
                <http://x.example/a,b> \u{a0}";
    let ids = "u-1 u-2 u-3 u-4 u-5 my file, v2 http://x.example/a,b";
    check(&[("doc", &["my file, v2", "u-9"])], &[(list, ids)]);
    check(&[("doc", &["u-1"])], &[("ann bob", "ann bob")]);
    check(&[("doc", &["cleo"])], &[("ann bob u-1", "ann bob u-1")]);
}

#[test]
fn the_sentences_of_a_ticket_are_no_ids() {
    let text = "Hello,\nis u-1 gone (and u-2)?\n1. u-3.\nu-4.";
    check(&[("doc", &["u-9"])], &[(text, "u-1 u-2 u-3 u-4")]);
    let text = "On 03/11/26, see #100202, ID:100204 and 100206/100208.\n#100300\n77";
    let ids = "100202 100204 100206 100208 100300 77";
    check(&[("doc", &["100202"])], &[(text, ids)]);
}

#[test]
fn an_id_is_found_in_any_wrapping() {
    for text in [
        r#"{"id":"usr_1039","n":3}"#,
        r#"body="{\"owner\":\"usr_1039\"}""#,
        "['usr_1039']",
        "see https://app.example:8443/v2/x/usr_1039?tab=1.",
        "<https://app.example/x/usr_1039|the profile>",
        "https://app.example/in?next=%2Fx%2Fusr%5F1039%3Fa%3D1&b=2",
        "https://app.example/in?next=https%253A%252F%252Fb.example%252Fusr_1039",
        "a=1&amp;who=usr_1039&amp;b=2",
        "Is [the profile](https://app.example/x/usr_1039) gone?",
        "It is **usr_1039**, or _usr_1039_, or `usr_1039`, or usr\\_1039!",
        "Erase usr_1039's data and usr_1039’s photos",
        "2026-03-02T10:45:03Z WARN [worker-3] purge(usr_1039) took 45ms status=200",
        "<td>usr_1039</td>",
        "It was usr_1039.Please check",
        "I attached usr_1039.json for you",
        "ask @usr_1039—thanks",
        "From: <bounce+usr_1039@mail.example>",
        "> > (usr_1039)...",
    ] {
        check(SHOP, &[(text, "usr_1039")]);
    }
    check(
        SHOP,
        &[
            ("user_id=usr_1033&x=1", "user:usr_1033"),
            ("Is usr_10390 or USR_1039 gone?", "usr_10390 USR_1039"),
            ("Is usr_1039-old gone?", "usr_1039-old"),
            ("usr_1030/usr_1033", "usr_1030 usr_1033"),
            ("the order usr_1039 placed", "usr_1039"),
        ],
    );
}

#[test]
fn an_address_may_be_the_id() {
    let pages: Sets = &[
        ("page", &["https://a.example/9", "https://a.example/w_(x)"]),
        ("user", &["usr_1"]),
    ];
    check(
        pages,
        &[
            (
                "Is [this](https://a.example/1) or https://a.example/x_(y)?q=2#z gone? \
                 Call 555-0100.",
                "https://a.example/1 https://a.example/x_(y)?q=2#z",
            ),
            ("(see https://a.example/w_(x)).", "https://a.example/w_(x)"),
            (r#"{"u":"https:\/\/a.example\/9"}"#, "https://a.example/9"),
            ("is it u=https%3A%2F%2Fa.example%2F9", "https://a.example/9"),
            (
                "is it https://a.example/9/more?",
                "https://a.example/9/more",
            ),
            (
                "at https://a.example/usr_1",
                "https://a.example/usr_1 usr_1",
            ),
        ],
    );
    check(
        &[("person", &["ann@x.example", "brien@x.example"])],
        &[
            ("From: Ann <ann@x.example>, hi", "ann@x.example"),
            ("Erase ann@x.example's data.", "ann@x.example"),
            ("[me](mailto:ann@x.example)", "ann@x.example"),
            ("https://x.example/?mail=ann%40x.example", "ann@x.example"),
            ("It is o'brien@x.example.", "o'brien@x.example"),
            ("It is jo.ann@x.example.", "jo.ann@x.example"),
        ],
    );
    check(
        &[("file", &["a b.txt", "urn:x:1", "auth|7", "/docs/a"])],
        &[
            ("Is \"a b.txt\" gone?", "a b.txt"),
            ("It is key=urn:x:1, or sub=auth|7.", "urn:x:1 auth|7"),
        ],
    );
}

#[test]
fn a_figure_in_prose_is_no_order() {
    for text in [
        "Sent 10:45. We asked 3 weeks ago.",
        "Sent at 10.45 am, or 10am, or 3 pm",
        "Date: Tue, 3 Mar 2026 10:45:12 +0200",
        "On March 3, 2026 and on 3/10 and 2026-03-10 and 20260302 and the 3rd",
        "I placed my order 3 weeks ago",
        "about my order 10 business days ago",
        "I tried to order 3 shirts",
        "Thanks for my order. 45 people saw it",
        "the order 3 March was late",
        "We have 3 orders and 12000 records, and 10 of them are gone",
        "Total orders: 3",
        "Orders (3)",
        "The order was $45, or 45 €, or EUR 12000, or 45.00, or 1,200, or 10%",
        "order total 45",
        "I paid 12000 for it",
        "App version 10, v2.10.45, build 100204 on iOS 12",
        "1. Open it\n2) Click on it\n(3) Wait",
        "You can get me at 5550104477",
        "It was over 12000",
        "Order 10 units",
        "Thanks,\nAnn Lee\n5550104477",
        "Order 2 of 3 arrived",
        "I am your #1 fan",
        "Call me on 5550104477",
        "my number is 5550104477",
        "Thanks,\nAnn\n+44 20 7946 4477",
        "Thanks,\nAnn\n(555) 010 4477",
        "Thanks,\nAnn\n07700 900123",
        "Phone:\n5550104477",
        "555-010-4477",
        "I live at 10 High St, Springfield, IL 62704",
        "Re: ticket #45, case 100204 and invoices 10 and 100204",
        r#"{"qty": 3, "created": 100204, "request_id": 45, "order_count": 10}"#,
        "GET /orders?page=3&limit=10 HTTP/1.1 200 45",
        "It is the user's 3 devices",
        "customer 45 wrote to us",
    ] {
        check(SHOP, &[(text, "")]);
    }
}

#[test]
fn a_number_that_is_called_an_id_is_one() {
    for text in [
        "order 45",
        "Where is Order #45?",
        "order no. 45 ships today",
        "My order number is 45.",
        "the order with ID 45",
        "order: 45",
        "order_id=45 time=3",
        "orderId: '45'",
        "ORDER-45",
        r#"{"order": {"id": 45, "qty": 3}}"#,
        r#"{"id": 45, "type": "order"}"#,
        "/orders/45",
        "https://shop.example/v1/orders/45/items/3?page=2",
        "https://shop.example/orders/45.json",
        "https://shop.example/?q=order+45",
        "Order 45, 3 weeks ago, at 10:45",
        "order 45 and 3 others",
        "order 45, 10 Downing Street",
        "Please call about order 45's refund",
        "It is about my order\n45 and nothing else",
        "Order 45 is late. Is #45 gone?",
        "order 45 may be gone",
        "Order 45 second request",
        "is order 45 working again?",
        "order № 45 of 3 March",
    ] {
        check(SHOP, &[(text, "order:45")]);
    }
    for text in [
        "orders 10 and 45",
        "Orders #10, #45 vanished",
        "orders 10, and 45 vanished",
        "order 10 or 45?",
        "order_ids=10,45",
        "\"order_ids\": [\n  10,\n  45\n],\n\"qty\": 3",
        "Are these orders gone?\n1. 10\n2. 45\nWe asked 3 times",
        "order_id\n10\n45",
        "order\tqty\n10\t3\n45\t2",
        "| Qty | Order ID |\n|---|---|\n| 3 | 10 |\n| 2 | 45 |",
    ] {
        check(SHOP, &[(text, "order:10 order:45")]);
    }
    check(
        SHOP,
        &[
            ("45", "45"),
            (" 45.\n", "45"),
            ("10\n45\n7\n45", "10 45 7 45"),
            ("3, 10 45", "3 10 45"),
            ("10,45", "10 45"),
            ("#1 usr_1030\n#2 usr_1039", "usr_1030 usr_1039"),
            ("Is 45 deleted?", "45"),
            ("Please check 100204 and 100206.", "100204 100206"),
            ("Please check this:\n\n45\n\nThanks", "45"),
        ],
    );
}

#[test]
fn a_number_beside_an_order_is_not_taken_for_another() {
    for text in [
        "Call me on 555 0199 or 5550123. Is order 4500 gone?",
        "Is order 4500 gone? Ring 555-0199 (home) in the day, or else 5550123 (work)",
        "Is order 4500 gone? You can get me at 5550199 or 5550123 anytime",
        "Is order 4500 gone? 5550123 is my mobile",
        "Is order 4500 gone? Call me on\n5550123",
        "Is order 4500 gone?\nBob\n5550123",
        "Is order 4500 gone?\r\n\r\n- Ann Lee\r\nHead of Orders\r\n5550123\r\n62704",
        "Is order 4500 gone?\nbob\nAcme Ltd | 5550123",
        "Is order 4500 gone? Thanks, Bob 5550123",
        "Is order 4500 gone? Thanks, Ann\n5550123",
        "Is order 4500 gone?\nWill A. Lee\n5550123",
        "order 4500\nBob\n5550123",
        "I had to order 2 because one broke. Order 4500",
        "I had to order\n2 because one broke. Order 4500",
        "I will order 3 next time. Order 4500",
        "We’ll just re-order 12 if order 4500 is gone",
        "My wife didn't order 2, see order 4500",
        "Did you order 3? She always orders 2. Order 4500",
        "This is reminder #2 about order 4500",
        "Complaint #3: order 4500 is my #2 problem",
        "order 4500 and 2 is too many",
        "order 4500, 3 were broken",
        "order 4500 and 12 would be enough",
        "order 4500 2",
        "GET /orders/4500 2000 5120",
        "order 4500, 3/10",
        "What happened to order 4500?",
        "When will order 4500 be deleted?",
        "Can order 4500 go?",
        "I sent you order 4500",
    ] {
        check(SHOP, &[(text, "order:4500")]);
    }
}

#[test]
fn every_id_of_a_list_is_found() {
    for text in [
        "Orders 45 and 46 details please",
        "orders 45, 46 status",
        "orders 45 and 46 refunds",
        "The state of orders 45 and 46 is unclear",
        "Tell me if order 45 or 46 is affected",
        "order 45 46",
        "orders 45/46",
        "Is order 45/46 gone?",
        "I have a question for you\nOrders\n45\n46",
    ] {
        check(SHOP, &[(text, "order:45 order:46")]);
    }
    check(
        SHOP,
        &[
            ("order 45 46 47", "order:45 order:46 order:47"),
            ("order 9 10 11 please", "order:9 order:10 order:11"),
            ("orders 45/52/60", "order:45 order:52 order:60"),
            ("orders 10/11", "order:10 order:11"),
            ("orders 3/10, or order 1/2, or orders 3/4/2026", ""),
            ("orders 45 and 12 others", "order:45"),
            ("Please delete #45 and #46", "45 46"),
            ("Please check 5550123", "5550123"),
            ("Are all of these gone?\n5550123", "5550123"),
            ("Please look at these\nFirst batch\n10\n12\n20", "10 12 20"),
        ],
    );
    check(&[("user", &["45"])], &[("I wrote to user 45", "user:45")]);
}

#[test]
fn a_named_entity_type_is_the_only_one_asked() {
    let both: Sets = &[("user", &["45"]), ("sales_order", &["10"])];
    let text = "user 10 has salesOrder 45, and customers 3 and 4 too";
    check(both, &[(text, "user:10 sales_order:45 user:3 user:4")]);
    check(
        &[("order", &["45"])],
        &[("orders 10, and usr_7 too", "order:10")],
    );
    check(
        &[("user", &["45"])],
        &[("order 45", ""), ("/orders/45", "")],
    );
}

#[test]
fn where_ids_are_names_the_other_words_are_not_answered() {
    check(
        &[("user", &["ann", "bob", "the"])],
        &[
            ("Hello, the profile of ann's is here", "ann"),
            ("Is cleo deleted?", "cleo"),
            ("see https://x.example/users/cleo/bob", "user:cleo"),
            ("mail bob@x.example for me", ""),
        ],
    );
}

#[test]
fn what_is_set_aside_comes_with_its_reason() {
    let ticket = read("Sent 10:45, 3 weeks ago, for order 45", SHOP);
    let shown: Vec<_> = ticket.set_aside.iter().map(SetAside::description).collect();
    assert_eq!(shown[..3], ["10:45 (a time)", "3 (a count)", "Sent"]);
}

#[test]
fn any_text_can_be_read() {
    let pieces = [
        "order", "s", "45", "10", ",", " ", "\n", "\t", "://", "%25", "%", "2F", "(", ")", "'s",
        "é", "’", "\"", "=", ":", "#", "@", ".", "|", "+", "-", "usr_1039", "id", "and", "…",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let length = random.usize(1..20);
        let text: String = (0..length)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        let ticket = read(&text, SHOP);
        assert!(
            ticket.mentions.iter().all(|found| !found.id.is_empty()),
            "{text:?}"
        );
    }
}
