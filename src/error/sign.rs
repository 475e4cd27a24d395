//! Why a job cannot be signed.

/// Why a signature was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SignFault {
    /// The job was not loaded from a file.
    #[error("only a saved job can be signed")]
    NotSaved,
    /// The system has no name for the user's account.
    #[error("this account has no name to sign with")]
    NoAccountName,
    /// No preparer has signed, or that signature is void.
    #[error("a reviewer can sign only while a preparer's signature holds")]
    NotPrepared,
    /// The user has signed in the other role.
    #[error("the account {name} has signed already, and the other role is for another person")]
    SamePerson {
        /// The account's name.
        name: String,
    },
    /// A delete guard holds the result.
    #[error("a list that is held cannot be signed")]
    Held,
    /// The result follows a reviewed workbook that the job does not name.
    #[error(
        "this list follows a reviewed workbook, which is no part of the job. \
         Its marks are kept, so end the review to sign"
    )]
    FollowsReview,
    /// An input is a pipe or standard input.
    #[error("the input {name} is not a file, so nobody could check later what was signed")]
    NotAFile {
        /// The input's name.
        name: String,
    },
    /// An input is not the one that the result was made from.
    #[error("the file {name} has changed since this run. Run the job again before signing")]
    InputChanged {
        /// The file's name.
        name: String,
    },
    /// The settings are not those that the result was made with.
    #[error("the settings have changed since this run. Run the job again before signing")]
    SettingsChanged,
    /// The job's file has other settings than the result.
    #[error("the job's file has other settings than this result. Open the job again to sign it")]
    OtherSettings,
    /// The stored decisions, notes or spares are not those of the result.
    #[error(
        "the decisions, notes or spares beside the job are not those of this result. \
         Run the job again before signing"
    )]
    OtherWork,
}
