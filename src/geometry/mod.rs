//! Plain geometry that knows nothing about levels or agents: vectors, coordinate systems, bounding boxes, convex
//! regions, polygons, a k-d tree and the shared length tolerances.

mod aabb;
mod convex_hull;
mod convex_region;
mod coordinate_system;
mod kd_tree;
pub(crate) mod polygon;
pub(crate) mod polyline;
pub(crate) mod tolerance;
mod vector;

pub use aabb::{Aabb2, Aabb3};
pub(crate) use convex_hull::ConvexHull;
pub use convex_region::ConvexRegion;
pub use coordinate_system::{CoordinateSystem, LevelPoint, Up};
pub(crate) use coordinate_system::{parse_numbers, round_to_decimals};
pub(crate) use kd_tree::KdTree;
pub(crate) use vector::floor_to_ivec2;
pub use vector::{Plan, Point};
