//! This machine: what it has, what it lacks, and what `usdt setup` fetches for it without root.

mod bundle;
mod cache;
mod debian;
mod download;
pub(crate) mod image;
mod missing;
pub(crate) mod platform;

pub use cache::Cache;
pub(crate) use debian::Root;
pub use download::Download;
pub(crate) use download::Recipe;
pub use missing::Missing;
pub(crate) use missing::host_architecture;
