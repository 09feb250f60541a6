//! Git's objects, refs and packs, written so that a crash cannot tear them, and the git program.
//! Nothing here knows what a pad is.

mod command;
mod complaint;
pub mod database;
pub mod deadline;
pub mod disk;
pub mod failure;
mod hooks;
mod ids;
pub mod lock;
pub mod names;
pub mod objects;
pub mod packing;
pub mod refs;
pub mod separate;
pub mod signals;
pub mod trust;
pub mod unattended;

pub use command::Git;
pub use complaint::{Complaint, Failure, complaint_in_refusal};
pub use hooks::Hooks;
pub use ids::{Oid, TreeId};
