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
    /// It is a record of releases, and cannot be trusted for this reason. Nothing is published
    /// over it.
    #[error(
        "is damaged: {0}. \
         Restore the dataset from a copy, or move this file away to start a new record"
    )]
    DamagedRecord(Box<str>),
    /// It is a dataset whose last release cannot be reversed.
    #[error("has no release that can be undone: {0}")]
    CannotUndo(UndoFault),
}

/// Why a release cannot be undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UndoFault {
    /// Another program published it, or the record was moved away.
    #[error("its last release is not on record, as when another program published it")]
    NotOnRecord,
    /// Version 1 of the record did not keep the IDs that it took back, or their set was damaged.
    #[error("the last one took back IDs that are not on record, and the set before it is gone")]
    TakenBackUnknown,
    /// The sets of its changes do not fit the current set.
    #[error("the last one's sets of changes do not fit the current set")]
    SetsDisagree,
    /// Another release of the entity type has followed the one that was asked for.
    #[error("a newer one has followed the one that was chosen")]
    Superseded,
}
