//! The budget's options. A report lists none of them, since no budget changes a result.

use std::ffi::OsStr;
use std::num::NonZeroU16;
use std::path::PathBuf;

use super::{Budget, ByteSize};
use crate::options::{self, Declaration, Expected, Field, FilePath, Form, Rule, Value};

impl Budget {
    /// Sets the cap on memory.
    #[must_use]
    pub fn with_memory(mut self, memory: ByteSize) -> Budget {
        self.memory = Some(memory);
        self
    }

    /// Sets the number of threads.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Budget {
        self.threads = Some(threads);
        self
    }

    /// Sets the folder where rows spill.
    #[must_use]
    pub fn with_temp_dir(mut self, folder: impl Into<PathBuf>) -> Budget {
        self.temp_dir = Some(folder.into());
        self
    }

    #[deny(unused_variables)]
    pub(crate) fn declare(&mut self) -> Vec<Declaration<'_>> {
        let Budget {
            memory,
            threads,
            temp_dir,
            row_memory: _,
        } = self;
        vec![
            Declaration {
                flag: "memory",
                value_name: "SIZE",
                help: "The cap on memory, such as 256MiB \
                       [default: 1GiB, or a quarter of the machine if less]",
                rule: Rule::Unlisted,
                field: Box::new(memory),
            },
            Declaration {
                flag: "threads",
                value_name: "N",
                help: "[default: one for each core]",
                rule: Rule::Unlisted,
                field: Box::new(ThreadCount(threads)),
            },
            Declaration {
                flag: "temp-dir",
                value_name: "DIR",
                help: "Where rows go that do not fit in memory [default: the user's cache folder]",
                rule: Rule::Unlisted,
                field: Box::new(FilePath(temp_dir)),
            },
        ]
    }
}

impl Value for ByteSize {
    const EXPECTED: &'static str = "a size such as 256MiB or 2GB";
}

/// A number of threads, which is at least 1.
struct ThreadCount<'a>(&'a mut Option<usize>);

impl Field for ThreadCount<'_> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let Ok(count) = options::text_of(value)?.parse::<NonZeroU16>() else {
            return Err(Expected(format!("a number from 1 to {}", u16::MAX)));
        };
        *self.0 = Some(usize::from(count.get()));
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.iter().map(usize::to_string).collect()
    }
}
