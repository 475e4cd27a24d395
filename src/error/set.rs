//! What can be wrong with a packed set or a manifest.

/// What is wrong with a packed set or a manifest.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetFault {
    /// It ends before its header says that it does.
    #[error("is truncated: it ends before the data that its header and checksum describe")]
    Truncated,
    /// It does not start as a set does.
    #[error("is not a packed set: it does not start with the magic bytes of one")]
    WrongMagic,
    /// A newer program wrote it.
    #[error("has format version {0}, which this tieout does not know")]
    UnknownVersion(u32),
    /// Its bytes have changed since it was written.
    #[error("is damaged: its checksum does not match")]
    BadChecksum,
    /// It holds something else than was asked for.
    #[error("holds the entity type {found}, not {expected}")]
    WrongEntityType {
        /// What was asked for.
        expected: Box<str>,
        /// What it holds.
        found: Box<str>,
    },
    /// It is sound, but is not the set that the dataset's manifest describes.
    #[error("is not the set that the manifest describes: its checksum or count differs")]
    NotInManifest,
    /// Its checksum is right, and yet it breaks the format in this way.
    #[error("is malformed: {0}")]
    Malformed(&'static str),
}
