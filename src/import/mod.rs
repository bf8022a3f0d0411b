//! Readers that convert level files to triangles, in each file's own coordinates.

mod convex_hull;
mod convex_pieces;
mod fbx;
mod format;
mod gltf;
mod heightmap;
mod limits;
mod naming_conventions;
mod obj;
mod pk3;
mod ply;
mod positions;
pub mod quake;
mod reader;
mod shader_files;
mod spawn_marker;
mod stl;

pub use format::Format;
pub(crate) use positions::read_positions;
pub use reader::LevelFile;
