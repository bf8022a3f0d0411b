//! The reachability graph: where an agent can go, and queries on it.
//!
//! The graph's nodes are *samples*, which are positions of the agent's feet. A uniform horizontal grid, anchored to the
//! world's origin, divides the reachable ground into *cell polygons*, one for each connected piece of ground in each
//! cell. A polygon's vertices are samples, and its edges can be walked in both directions. *Traversals* are the
//! directed edges: drops, jumps, swims, links and one-way walks.

mod adjacency;
mod bucket_queue;
mod contours;
mod coverage;
mod distances;
mod fast_marching;
mod flight;
mod grid;
mod local_connectivity;
mod polygon_store;
mod pruning;
mod regions;
mod required_ability;
mod traversal;

pub(crate) use adjacency::Adjacency;
pub use contours::extract_contours;
pub use coverage::{BoundarySample, Coverage, SurfacePoint};
pub use distances::{Distances, PathEdge};
pub use flight::{Flight, FlightStart};
pub(crate) use grid::cell_sort_key;
pub use grid::{Cell, TILE_CELLS, cell_bounds, find_cell, find_tile_key};
pub(crate) use local_connectivity::LOCATE_RADIUS;
pub use local_connectivity::are_connected_nearby;
pub use polygon_store::{CellPolygon, EdgeKind, PolygonId, SampleId};
pub(crate) use polygon_store::{PolygonStore, append_polygon};
pub(crate) use pruning::retain_samples;
pub use regions::{RegionId, Regions};
pub use required_ability::{RequiredAbility, compute_required_abilities};
pub(crate) use traversal::{EndKind, UnresolvedTraversal};
pub use traversal::{Traversal, TraversalEnd, TraversalKind};
