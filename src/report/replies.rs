//! Writes the replies that the Look up screen has collected.

use super::Destination;
use super::answers::csv_header;
use super::csv::write_row;
use crate::error::Result;
use crate::lookup::Reply;

/// Writes replies as CSV. Unlike the answers of one command, they may each rest on another set.
pub fn write_replies(replies: &[Reply], destination: &mut Destination) -> Result<()> {
    let mut out = csv_header();
    for reply in replies {
        write_row(&reply.csv_row().cells(), &mut out);
    }
    destination.write(&out)
}
