//! Writes the replies to a ticket.

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::Destination;
use super::answers::{catalog_json, csv_header};
use super::csv::write_row;
use crate::error::Result;
use crate::lookup::{Catalog, Replies, Reply, customer_reply};

/// Writes replies as CSV. Unlike the answers of a batch, they may each rest on another set.
pub fn write_replies(replies: &[Reply], destination: &mut Destination) -> Result<()> {
    let mut out = csv_header();
    for reply in replies {
        write_row(&reply.csv_row().cells(), &mut out);
    }
    destination.write(&out)
}

/// Returns what the JSON of a batch has, with what was set aside and a reply for the customer.
pub fn replies_json(replies: &Replies, catalog: &Catalog) -> Value {
    let mut results = Vec::new();
    for reply in &replies.all {
        let mut result = json!(reply.answer);
        if let Some(entity) = &reply.entity {
            result["asked_as"] = json!(entity);
        }
        results.push(result);
    }
    let mut document = catalog_json(catalog);
    document["results"] = json!(results);
    document["set_aside"] = json!(replies.set_aside);
    document["reply"] = json!(customer_reply(&replies.all, &TimeZone::system()));
    document
}
