//! Decides whether a traversal leads anywhere that its region does not reach already.

use std::sync::OnceLock;

use super::context::PlanningContext;
use crate::geometry::{KdTree, Point};
use crate::graph::{EndKind, LOCATE_RADIUS, RegionId, SampleId, TraversalEnd, UnresolvedTraversal};

/// Reachability queries between regions and positions, cached for one state of the graph.
pub(super) struct Reachability<'a> {
    context: PlanningContext<'a>,
    /// For each region, once it is queried, whether each other region is reachable from it.
    reachable_by_region: Vec<OnceLock<Vec<bool>>>,
    /// The landings on ground that is too small to have a polygon, and an index of their positions.
    isolated_landings: Vec<SampleId>,
    isolated_landing_index: KdTree,
    /// The samples at which the agent is wedged, and an index of their positions.
    wedges: Vec<SampleId>,
    wedge_index: KdTree,
}

impl<'a> Reachability<'a> {
    /// Creates the queries for the graph of `context`.
    pub fn new(context: PlanningContext<'a>) -> Self {
        let isolated_landings: Vec<SampleId> = (context.coverage.traversals.iter())
            .filter_map(|traversal| match traversal.end {
                TraversalEnd::Ground(sample) if context.is_isolated(sample) => Some(sample),
                _ => None,
            })
            .collect();
        let isolated_landing_index =
            KdTree::new(isolated_landings.iter().map(|&id| context.coverage.sample_position(id)));
        let reachable_by_region = (0..context.regions.region_count()).map(|_| OnceLock::new()).collect();
        let wedges: Vec<SampleId> = (context.coverage.traversals.iter())
            .filter_map(|traversal| if let TraversalEnd::Wedged(sample) = traversal.end { Some(sample) } else { None })
            .filter(|&sample| context.is_reached(sample))
            .collect();
        let wedge_index = KdTree::new(wedges.iter().map(|&id| context.coverage.sample_position(id)));
        Self { context, reachable_by_region, isolated_landings, isolated_landing_index, wedges, wedge_index }
    }

    /// Whether the region `target` is reachable from the region `source`.
    pub fn can_reach(&self, source: RegionId, target: RegionId) -> bool {
        let compute_reachable = || self.context.regions.mark_reachable_from([source]);
        target == source || self.reachable_by_region[source as usize].get_or_init(compute_reachable)[target as usize]
    }

    /// Finds the region of the ground within `radius` of `position` horizontally, at about the same height.
    pub fn find_region(&self, position: Point, radius: f64) -> Option<RegionId> {
        let agent = self.context.environment.agent;
        let height_tolerance =
            (agent.max_ledge_sink() + radius).max(agent.step / 2.0).min(agent.layer_height_tolerance());
        Some(
            self.context
                .regions
                .sample_region(self.context.coverage.locate_point(position, radius, height_tolerance)?.sample),
        )
    }

    /// Whether `traversal` ends on ground that is not yet reachable from the region `source`.
    pub fn reaches_new_ground(&self, source: RegionId, traversal: &UnresolvedTraversal) -> bool {
        if traversal.end_kind != EndKind::Ground {
            return false;
        }
        self.find_ground_region(traversal.end_position()).is_none_or(|target| !self.can_reach(source, target))
    }

    /// Finds the region of the ground on which the feet rest at `position`.
    pub fn find_ground_region(&self, position: Point) -> Option<RegionId> {
        self.find_region(position, LOCATE_RADIUS).or_else(|| self.find_isolated_region(position))
    }

    /// Finds the nearest reached sample within `radius` of `position` at which the agent is wedged.
    pub fn find_wedge(&self, position: Point, radius: f64) -> Option<SampleId> {
        let (index, distance) = self.wedge_index.find_nearest(position)?;
        (distance <= radius).then(|| self.wedges[index])
    }

    /// Finds the region of an isolated landing within one agent radius of `position`.
    fn find_isolated_region(&self, position: Point) -> Option<RegionId> {
        let (index, distance) = self.isolated_landing_index.find_nearest(position)?;
        (distance < self.context.environment.agent.radius)
            .then(|| self.context.regions.sample_region(self.isolated_landings[index]))
    }
}
