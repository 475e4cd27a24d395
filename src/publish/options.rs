//! The options of writing a delete list.

use std::ffi::OsStr;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::options::{self, Declaration, Expected, Field, Form, Rule};
use crate::packed;
use crate::reading::{DatasetEntity, Source};

/// How a delete list is written.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Publish {
    /// What the IDs identify, such as `user`. A packed set or a dataset needs it.
    pub entity: Option<String>,
    /// Starts a dataset's entity type afresh, where it would be added to.
    pub replace: bool,
    /// Overrides the delete guards. It holds for one run, and is never saved with a job.
    #[serde(skip)]
    pub force: bool,
}

impl Publish {
    /// Sets what the IDs identify.
    #[must_use]
    pub fn with_entity(mut self, entity: impl Into<String>) -> Publish {
        self.entity = Some(entity.into());
        self
    }

    /// Declares the options of a packed set. Its entity type is also the one that is read from
    /// any dataset among the `sources`.
    #[deny(unused_variables)]
    pub(crate) fn declare<'a>(&'a mut self, sources: &'a mut [Source]) -> Vec<Declaration<'a>> {
        let Publish {
            entity,
            replace,
            // Only a task with guards takes this: see `declare_force`.
            force: _,
        } = self;
        vec![
            Declaration {
                flag: "entity",
                value_name: "NAME",
                help: "What the IDs identify, such as user",
                rule: Rule::Values("Entity type"),
                field: Box::new(Entity {
                    to_write: entity,
                    to_read: DatasetEntity(sources),
                }),
            },
            Declaration {
                flag: "replace",
                value_name: "",
                help: "Start the dataset's entity type afresh, where it would be added to",
                rule: Rule::Unlisted,
                field: Box::new(replace),
            },
        ]
    }

    pub(crate) fn declare_force(&mut self) -> Declaration<'_> {
        Declaration {
            flag: "force",
            value_name: "",
            help: "Write the result even if a delete guard would hold it",
            rule: Rule::IfSet {
                label: "Also",
                words: "the delete guards are turned off",
            },
            field: Box::new(&mut self.force),
        }
    }

    /// Returns the entity type, or fails if a packed set cannot have it.
    pub(crate) fn entity(&self) -> Result<&str> {
        let entity = self.entity.as_deref().unwrap_or_default();
        packed::check_entity_type(entity)?;
        Ok(entity)
    }
}

/// The one entity type that a command both reads and writes.
struct Entity<'a> {
    to_write: &'a mut Option<String>,
    to_read: DatasetEntity<'a>,
}

impl Field for Entity<'_> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        *self.to_write = Some(options::text_of(value)?.to_owned());
        self.to_read.read(value)
    }

    fn values(&self) -> Vec<String> {
        match self.to_write.as_ref() {
            Some(entity) => vec![entity.clone()],
            None => self.to_read.values(),
        }
    }

    fn in_words(&self) -> Vec<String> {
        let mut entities = self.to_read.in_words();
        if let Some(entity) = self.to_write.as_ref()
            && !entities.contains(entity)
        {
            entities.push(entity.clone());
        }
        entities
    }
}
