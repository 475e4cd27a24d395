//! Words replies for a customer: whole sentences that claim no more than the sets show.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::similar::is_same_page;
use super::{Answer, Reply};
use crate::value::words::listed;

/// Returns a line for each reply, with times in the given zone. A repeated ID gets one line.
pub fn customer_reply<'a>(replies: impl IntoIterator<Item = &'a Reply>, zone: &TimeZone) -> String {
    let mut said = foldhash::HashSet::default();
    let mut lines = Vec::new();
    for reply in replies {
        if said.insert((&reply.id, &reply.entity)) {
            lines.push(sentences(reply, zone));
        }
    }
    lines.join("\n")
}

fn sentences(reply: &Reply, zone: &TimeZone) -> String {
    let subject = subject(reply.entity.as_deref(), &reply.id);
    let Some(answer) = &reply.answer else {
        return format!("We cannot confirm at the moment whether {subject} has been deleted.");
    };
    let as_of = time_with_zone(reply.as_of, zone);
    if answer.deleted {
        return deletion_sentence(answer, &as_of, zone);
    }
    if let Some(page) = answer
        .similar
        .iter()
        .find(|similar| is_same_page(similar, &reply.id))
    {
        return format!(
            "As of {as_of}, our records show that {page} has been deleted, which appears to be the same page as {}.",
            reply.id
        );
    }
    let mut text = format!("As of {as_of}, we have no record that {subject} has been deleted.");
    // Any other similar ID is not given, since it may be another customer's.
    if !answer.similar.is_empty() {
        text += " Please check that it is written exactly as it was given to you.";
    }
    text
}

fn deletion_sentence(answer: &Answer, as_of: &str, zone: &TimeZone) -> String {
    let mut subjects = Vec::new();
    for entity in &answer.entities {
        subjects.push(subject(Some(entity), &answer.id));
    }
    subjects.dedup();
    let verb = if subjects.len() == 1 { "has" } else { "have" };
    let subjects = listed(&subjects);
    // A release's time is when the deletion was recorded, which may be well after it was done.
    // Where several entity types hold the ID, the time is right for only one of them.
    match answer.since {
        Some(since) if answer.entities.len() == 1 => format!(
            "We can confirm that {subjects} has been deleted. This was recorded on {}.",
            time_with_zone(since, zone)
        ),
        _ => format!("As of {as_of}, our records show that {subjects} {verb} been deleted."),
    }
}

/// Names an ID as in `order 45`. A type that is no plain word, such as `usr_v2`, is left out.
fn subject(entity: Option<&str>, id: &str) -> String {
    match entity {
        Some(entity) if entity.chars().all(char::is_alphabetic) && entity != "id" => {
            format!("{} {id}", entity.to_lowercase())
        }
        _ => id.to_owned(),
    }
}

/// Returns a time as in `2 March 2026 at 09:00 CET (UTC+01:00)`. The offset is given since an
/// abbreviation can mean several zones.
fn time_with_zone(time: Timestamp, zone: &TimeZone) -> String {
    let zoned = time.to_zoned_datetime(zone.clone());
    let clock = zoned.strftime("%-d %B %Y at %H:%M");
    let abbreviation = zoned.strftime("%Z").to_string();
    let offset = zoned.strftime("UTC%:z");
    if abbreviation == "UTC" {
        format!("{clock} UTC")
    } else if abbreviation.starts_with(char::is_alphabetic) {
        format!("{clock} {abbreviation} ({offset})")
    } else {
        format!("{clock} {offset}")
    }
}
