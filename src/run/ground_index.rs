//! Tests many positions against the reached ground of one stage.

use crate::controller::BuiltinMover;
use crate::geometry::{Aabb2, KdTree, Point};
use crate::graph::{CellPolygon, Coverage, TraversalEnd, find_cell};

/// A coverage, with an index of the positions at which its traversals come to rest.
pub(super) struct GroundIndex<'a> {
    coverage: &'a Coverage,
    /// A wedge or a narrow perch is in no polygon.
    resting_positions: Vec<Point>,
    resting_tree: KdTree,
    /// The agent's step height, in meters.
    step: f64,
}

impl<'a> GroundIndex<'a> {
    pub fn new(coverage: &'a Coverage, step: f64) -> Self {
        let mut samples = Vec::new();
        for traversal in &coverage.traversals {
            if let TraversalEnd::Ground(sample) | TraversalEnd::Wedged(sample) = traversal.end {
                samples.push(sample);
            }
        }
        samples.sort_unstable();
        samples.dedup();
        let resting_positions: Vec<Point> = samples.iter().map(|&sample| coverage.sample_position(sample)).collect();
        Self { coverage, resting_tree: KdTree::new(resting_positions.iter().copied()), resting_positions, step }
    }

    /// Whether there is ground within `tolerance` of `position`, both horizontally and vertically.
    ///
    /// A polygon has heights only at its vertices, so on a step `mover` measures the height between them.
    pub fn has_ground_near(&self, mover: &mut BuiltinMover, position: Point, tolerance: f64) -> bool {
        let coverage = self.coverage;
        let center = position.truncate();
        let is_near =
            |point: Point| (point.z - position.z).abs() <= tolerance && point.truncate().distance(center) <= tolerance;
        let mut is_polygon_near = |polygon: &CellPolygon| {
            let margin = Point::splat(tolerance) + Point::Z * self.step;
            if !coverage.polygon_bounds(polygon).expanded(margin).contains(position) {
                return false;
            }
            let nearest = coverage.find_nearest_in_polygon(polygon, center).position;
            // On a slope, the horizontally nearest point can be too high or low while a vertex is not.
            coverage.polygon_vertices(polygon).iter().any(|&vertex| is_near(coverage.sample_position(vertex)))
                || is_near(nearest)
                || !polygon.is_open
                    && mover.find_ground_contact(nearest, self.step).is_some_and(|ground| is_near(ground.feet))
        };
        let search_bounds = Aabb2 { min: center, max: center }.expanded(tolerance);
        // The position's own cell settles most queries, however large the tolerance is.
        let mut own_polygons = coverage.iter_polygons_in_cell(find_cell(center, coverage.cell_size));
        own_polygons.any(|(_, polygon)| is_polygon_near(polygon))
            || coverage.find_polygons_near(&search_bounds).into_iter().any(is_polygon_near)
            || (self.resting_tree.find_within_radius(position, tolerance * std::f64::consts::SQRT_2).into_iter())
                .any(|index| is_near(self.resting_positions[index]))
    }
}
