//! The edges and vertices at which walkable ground can end. Every walkable surface has some, so the jump planner takes
//! its landing candidates from them.

use rustc_hash::FxHashSet;

use crate::collision::{MAX_WALL_NORMAL_Z, MeshAdjacency, orient_upward};
use crate::geometry::{Aabb2, Plan, Point};
use crate::level::{Level, TriangleId};
use crate::scene::Agent;

/// Identifies an edge by its lower and its higher vertex id. A vertex has its own id twice.
type FeatureKey = (u32, u32);

/// Returns the solid triangles over `area` that have an edge where low-slope ground does not continue, in an order that
/// depends on the geometry alone.
fn find_non_interior_triangles(level: &Level, adjacency: &MeshAdjacency, area: &Aabb2) -> Vec<TriangleId> {
    let mut triangles = Vec::new();
    level.solid().visit_overlapping(&area.extruded(level.bounds().min.z, level.bounds().max.z), |triangle_id| {
        if !adjacency.get(triangle_id).is_interior() {
            triangles.push((level.sorted_vertex_ids(triangle_id), triangle_id));
        }
    });
    triangles.sort_unstable();
    triangles.into_iter().map(|(_, triangle_id)| triangle_id).collect()
}

/// Returns the features near `area` at which walkable ground can end, each as a start, an end and an inward direction.
///
/// - The boundary edges of walkable triangles come first. Their direction is the horizontal unit normal that points
///   onto the triangle.
/// - Ridge edges and peak vertices of steep triangles follow. The agent can stand on them, but they have no width, so
///   their direction is zero. A peak has the same start and end.
pub(super) fn find_surface_edges(
    level: &Level,
    adjacency: &MeshAdjacency,
    agent: &Agent,
    area: &Aabb2,
) -> Vec<(Point, Point, Plan)> {
    let max_gradient = agent.max_slope.to_radians().tan();
    let mut features = Vec::new();
    let mut ridges_and_peaks: Vec<(FeatureKey, Point, Point)> = Vec::new();
    let mut seen_keys = FxHashSet::<FeatureKey>::default();
    for triangle_id in find_non_interior_triangles(level, adjacency, area) {
        let (vertex_ids, normal) = orient_upward(level, triangle_id);
        let triangle = adjacency.get(triangle_id);
        for edge_index in (0..3).filter(|&edge_index| !triangle.internal_edges[edge_index]) {
            let [start_id, end_id, opposite_id] = [0, 1, 2].map(|offset| vertex_ids[(edge_index + offset) % 3]);
            let [start, end, opposite] = [start_id, end_id, opposite_id].map(|id| level.vertices()[id as usize]);
            let (direction, horizontal_length) = (end - start).truncate().normalize_and_length();
            let edge_key = (start_id.min(end_id), start_id.max(end_id));
            if agent.is_walkable_normal(normal) {
                seen_keys.extend([edge_key, (start_id, start_id), (end_id, end_id)]);
                features.push((start, end, direction.perp()));
            } else if (end.z - start.z).abs() < horizontal_length * max_gradient {
                // The edge is flat enough to stand on. It is a ridge if its triangle descends from it.
                if !triangle.edge_flags[edge_index].is_coplanar && (opposite - start).reject_from(end - start).z < 0.0 {
                    ridges_and_peaks.push((edge_key, start, end));
                }
            } else if start.z > end.z.max(opposite.z)
                && (start.z - opposite.z) > (start - opposite).truncate().length() * max_gradient
            {
                // Both edges descend steeply from the start vertex, so it may be a peak.
                ridges_and_peaks.push(((start_id, start_id), start, start));
            }
        }
    }
    for (key, start, end) in ridges_and_peaks {
        if seen_keys.insert(key) {
            features.push((start, end, Plan::ZERO));
        }
    }
    features
}

/// Returns the center and the upward unit normal of each face near `area` that the agent slides down.
pub(super) fn find_steep_faces(
    level: &Level,
    adjacency: &MeshAdjacency,
    agent: &Agent,
    area: &Aabb2,
) -> Vec<(Point, Point)> {
    let describe = |triangle_id: TriangleId| {
        let normal = orient_upward(level, triangle_id).1.try_normalize()?;
        let center = level.sorted_positions(triangle_id).iter().sum::<Point>() / 3.0;
        (normal.z > MAX_WALL_NORMAL_Z && !agent.is_walkable_normal(normal)).then_some((center, normal))
    };
    find_non_interior_triangles(level, adjacency, area).into_iter().filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::polygon;
    use crate::test_support::geometry::LevelBuilder;

    const SQUARE: Aabb2 = Aabb2 { min: Plan::NEG_ONE, max: Plan::ONE };

    fn find_all(level: LevelBuilder) -> Vec<(Point, Point, Plan)> {
        let level = level.build();
        let agent = Agent::default();
        find_surface_edges(&level, &MeshAdjacency::new(&level, agent.max_slope), &agent, &SQUARE)
    }

    #[test]
    fn square_has_four_boundary_edges_that_point_to_its_center() {
        let edges = find_all(LevelBuilder::default().add_polygon(&SQUARE.corners().map(|corner| corner.extend(0.0))));
        assert_eq!(edges.len(), 4);
        for (start, end, inward) in edges {
            assert_eq!(inward, -start.midpoint(end).truncate());
        }
    }

    #[test]
    fn steep_roof_has_one_ridge() {
        let ridge = [Point::new(0.0, -1.0, 3.0), Point::new(0.0, 1.0, 3.0)];
        let level = LevelBuilder::default().add_polygon(&[ridge[0], ridge[1], Point::NEG_X]).add_polygon(&[
            ridge[1],
            ridge[0],
            Point::X,
        ]);
        let edges = find_all(level);
        assert_eq!(edges.len(), 1);
        assert!(edges[0] == (ridge[0], ridge[1], Plan::ZERO) || edges[0] == (ridge[1], ridge[0], Plan::ZERO));
    }

    #[test]
    fn steep_pyramid_has_one_peak() {
        let apex = Point::Z * 3.0;
        let mut level = LevelBuilder::default();
        for (start, end) in polygon::ring_edges(&SQUARE.corners()) {
            level = level.add_polygon(&[start.extend(0.0), end.extend(0.0), apex]);
        }
        assert_eq!(find_all(level), [(apex, apex, Plan::ZERO)]);
    }
}
