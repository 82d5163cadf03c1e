//! What the library refuses, and why.

use crate::authority::Conflict;
use crate::comparison::Comparison;
use crate::id::{NodeId, NodeLabel};

/// The result of a call that can be refused.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A refused call has changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The id names no node in the scene. The node was despawned, or a restore went back to before its spawn.
    #[error("node {0} is not in the scene. It was despawned, or a restore undid its spawn.")]
    StaleNode(NodeId),
    /// A transform was written by someone who does not own it.
    #[error("{0}")]
    Conflict(Conflict),
    /// A value is not finite, or is out of its range.
    #[error("{}{field} must be {expected}.", node.as_ref().map(|node| format!("{node}: ")).unwrap_or_default())]
    #[non_exhaustive]
    InvalidValue {
        /// The node that the value was meant for.
        node: Option<NodeLabel>,
        /// The name of the value.
        field: &'static str,
        /// What the value must be, such as "finite and above 0".
        expected: &'static str,
    },
    /// The new parent is the node itself or one of its descendants.
    #[error("{node} cannot be put under {parent}, which is in its own subtree.")]
    #[non_exhaustive]
    ParentCycle {
        /// The node that was to move.
        node: NodeLabel,
        /// The parent that was asked for.
        parent: NodeLabel,
    },
    /// The node lacks the component that the call works on.
    #[error("{node} has no {component}. Attach one first.")]
    #[non_exhaustive]
    MissingComponent {
        /// The node.
        node: NodeLabel,
        /// The component's name.
        component: &'static str,
    },
    /// The scene lacks the resource that the call works on.
    #[error("the scene has no {0} resource. Insert it first.")]
    MissingResource(&'static str),
    /// Two types were given the same `NAME`, so saved state could not tell them apart.
    #[error("two types are both named \"{0}\". Give each its own NAME.")]
    NameTaken(&'static str),
    /// The scene is full.
    #[error("a scene holds at most {} nodes.", NodeId::MOST_SLOTS)]
    TooManyNodes,
    /// A local node was spawned with no room reserved for it.
    #[error("there is no room for another local node. Call `reserve_local` with a larger count, before any spawn.")]
    NoLocalRoom,
    /// Shared state would have come to depend on a local node.
    #[error("{0} is shared, so it cannot depend on a local node. Make it local too.")]
    DependsOnLocal(NodeLabel),
    /// The system has been disposed, which is final.
    #[error("the system has been disposed. Make a new one.")]
    Disposed,
    /// A system or pose buffer was used with a scene other than the one it was made for.
    #[error("this {0} was made for another scene, or has been replaced by a newer one.")]
    WrongScene(&'static str),
    /// The call is not possible at this point.
    #[error("{0}")]
    Unavailable(&'static str),
    /// State could not be serialised, or saved state has a type that the scene does not know.
    #[error("{0}")]
    State(String),
    /// The bytes are not a valid recording or snapshot.
    #[error("{0}")]
    Damaged(String),
    /// A recording or a snapshot was written by a later release.
    #[error("the {file} has format version {version}, and this evenstep reads up to {known}. Use a newer one.")]
    #[non_exhaustive]
    NewerFormat {
        /// The kind of file.
        file: &'static str,
        /// The file's format version.
        version: u32,
        /// The latest format version that this release reads.
        known: u32,
    },
    /// The reader or the writer of a recording failed.
    #[error("{message}")]
    #[non_exhaustive]
    Io {
        /// The kind of I/O error.
        kind: std::io::ErrorKind,
        /// What failed, as a sentence.
        message: String,
    },
    /// A recording that is being played or sought in differs from the simulation, or is not comparable with it.
    #[error("{0}")]
    Diverged(Box<Comparison>),
    /// Anything else. A game's own system can fail with this.
    #[error("{0}")]
    Other(String),
    /// Loading a snapshot or a recording would take more memory than is allowed.
    #[error("{0}")]
    TooLarge(String),
}

macro_rules! kinds {
    ($($variant:ident => $name:literal,)+) => {
        /// Which variant an [`Error`] is, without its data: what a binding to another language matches on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $(#[doc = concat!("[`Error::", stringify!($variant), "`]")] $variant,)+
        }

        impl ErrorKind {
            /// The variant's name in snake case, such as `stale_node`. It is the same in every release.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl Error {
            /// Returns the error's variant, without its data.
            pub fn kind(&self) -> ErrorKind {
                match self {
                    $(Self::$variant { .. } => ErrorKind::$variant,)+
                }
            }
        }
    };
}

kinds! {
    StaleNode => "stale_node",
    Conflict => "conflict",
    InvalidValue => "invalid_value",
    ParentCycle => "parent_cycle",
    MissingComponent => "missing_component",
    MissingResource => "missing_resource",
    NameTaken => "name_taken",
    TooManyNodes => "too_many_nodes",
    NoLocalRoom => "no_local_room",
    DependsOnLocal => "depends_on_local",
    Disposed => "disposed",
    WrongScene => "wrong_scene",
    Unavailable => "unavailable",
    State => "state",
    Damaged => "damaged",
    NewerFormat => "newer_format",
    Io => "io",
    Diverged => "diverged",
    Other => "other",
    TooLarge => "too_large",
}

impl Error {
    /// Creates an [`Error::InvalidValue`] that reads "`field` must be `expected`".
    pub fn invalid(field: &'static str, expected: &'static str) -> Self {
        Self::InvalidValue { node: None, field, expected }
    }

    pub(crate) fn io(what: impl std::fmt::Display, error: &std::io::Error) -> Self {
        Self::Io { kind: error.kind(), message: format!("{what}: {error}.") }
    }

    pub(crate) fn over_limit(what: &str, limit: usize) -> Self {
        Self::TooLarge(format!("the {what} may take more memory to load than the limit of {limit} bytes."))
    }

    pub(crate) fn cannot_seek_back(reached: u64, wanted: u64) -> Self {
        Self::Other(format!(
            "the recording is at step {reached}, so it cannot seek back to step {wanted}. Open it again, or seek further on."
        ))
    }

    /// Makes an error about a value say which node it was for.
    pub(crate) fn about(self, label: &dyn Fn() -> NodeLabel) -> Self {
        match self {
            Self::InvalidValue { node: None, field, expected } => {
                Self::InvalidValue { node: Some(label()), field, expected }
            }
            other => other,
        }
    }
}

/// Refuses `field` unless `holds`.
#[inline]
pub(crate) fn require(holds: bool, field: &'static str, expected: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::invalid(field, expected)) }
}

pub(crate) fn finite(value: f64, field: &'static str) -> Result {
    require(value.is_finite(), field, "finite")
}

pub(crate) fn finite_vector(value: glam::DVec3, field: &'static str) -> Result {
    require(value.is_finite(), field, "finite")
}

pub(crate) fn positive(value: f64, field: &'static str) -> Result {
    require(value.is_finite() && value > 0.0, field, "finite and above 0")
}

pub(crate) fn not_negative(value: f64, field: &'static str) -> Result {
    require(value.is_finite() && value >= 0.0, field, "finite and at least 0")
}
