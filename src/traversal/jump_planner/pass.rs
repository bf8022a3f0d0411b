//! The state that all flights and swims of one pass share.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::line_of_sight::LineOfSight;
use super::takeoffs::{RankedTakeoff, Takeoff};
use crate::controller::BuiltinMover;
use crate::geometry::{Plan, Point};
use crate::graph::{Flight, LOCATE_RADIUS, RegionId, SurfacePoint, UnresolvedTraversal};
use crate::probe::MoveQueries;
use crate::traversal::context::{PlanningContext, ProposedEdge};
use crate::traversal::moves::AvailableMove;
use crate::traversal::reachability::Reachability;

/// The cost of one meter of distance, in units of difficulty. It prefers the shorter of equally difficult flights.
const COST_PER_METER: f64 = 0.05;

/// The cost of a takeoff whose ledge faces away from the target.
const FACING_AWAY_COST: f64 = 0.3;

/// How hard a pass tries. A thorough one runs only when direct flights reach nothing more, so that few targets remain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Flights straight at each target, from the easiest takeoffs.
    Direct,
    /// Also steered flights, varied aims, more takeoffs, and wedges as targets.
    Thorough,
}

/// One pass of the planner over the newly reached samples.
pub(super) struct TraversalPass<'a> {
    pub context: PlanningContext<'a>,
    pub effort: Effort,
    /// For each sample, whether it is reached and no earlier pass of this effort has planned from it.
    pub is_unprocessed: &'a [bool],
    /// The moves that the agent can begin on the ground.
    pub ground_moves: Vec<AvailableMove<'a>>,
    pub reachability: Reachability<'a>,
    /// The number of requests sent to the movers, which the pass adds to.
    pub move_count: &'a AtomicU64,
}

/// The state of one parallel task.
pub(super) struct PlannerWorker<'a> {
    pub queries: MoveQueries<'a>,
    /// The built-in mover, for geometric queries only.
    pub geometry: BuiltinMover<'a>,
    pub sight: LineOfSight<'a>,
    /// The landings of the current block at which a thorough search has executed flights in vain.
    pub exhausted_targets: Vec<Point>,
    /// The landings of the current block at which a direct flight has arrived, each with the region that it began in.
    pub arrivals: Vec<(Point, RegionId)>,
    pub edges: Vec<ProposedEdge>,
}

impl PlannerWorker<'_> {
    /// Walks from the sample of `takeoff` to its position, or as near to it as possible.
    pub fn walk_to(&mut self, pass: &TraversalPass, takeoff: &Takeoff) -> SurfacePoint {
        let sample_position = pass.context.coverage.sample_position(takeoff.sample);
        SurfacePoint {
            position: self.queries.walk(sample_position, takeoff.position.truncate()).end,
            sample: takeoff.sample,
        }
    }

    /// Executes `flights` from `takeoff` until `accept` returns `true` for one. Returns whether it did.
    ///
    /// `accept` also receives the start of the flight, and the list of edges to add it to.
    pub fn try_flights(
        &mut self,
        pass: &TraversalPass,
        takeoff: &Takeoff,
        flights: impl IntoIterator<Item = Flight>,
        mut accept: impl FnMut(SurfacePoint, UnresolvedTraversal, &mut Vec<ProposedEdge>) -> bool,
    ) -> bool {
        let mut start = None;
        flights.into_iter().any(|flight| {
            let start = *start.get_or_insert_with(|| self.walk_to(pass, takeoff));
            self.queries.fly(start.position, flight).is_some_and(|traversal| accept(start, traversal, &mut self.edges))
        })
    }
}

impl TraversalPass<'_> {
    /// Estimates the cost of the easiest of `moves` from `takeoff` to `ledge`. Returns `None` if none can succeed.
    pub fn rank_takeoff<'a>(
        &self,
        takeoff: Takeoff,
        moves: &'a [AvailableMove<'a>],
        ledge: Point,
    ) -> Option<RankedTakeoff<'a>> {
        let offset = (ledge - takeoff.position).truncate();
        let faces_away = offset.dot(takeoff.outward) < -self.context.environment.agent.radius;
        let is_usable =
            |available: &&AvailableMove| self.effort == Effort::Thorough || !available.definition.needs_steep_face();
        let difficulties = moves.iter().filter(is_usable).map(|available| {
            // A move along a steep face is rarely possible, so it must not make a takeoff look easy.
            let difficulty = available.ballistics.compute_difficulty(takeoff.position, ledge);
            if available.definition.needs_steep_face() { difficulty.max(1.0) } else { difficulty }
        });
        let difficulty = difficulties.reduce(f64::min).filter(|&difficulty| difficulty <= 1.0)?;
        let cost = difficulty + offset.length() * COST_PER_METER + f64::from(faces_away) * FACING_AWAY_COST;
        (!self.context.is_afloat(takeoff.sample)).then(|| RankedTakeoff {
            cost,
            region: self.context.regions.sample_region(takeoff.sample),
            takeoff,
            moves,
        })
    }

    /// Collects the unprocessed ground of every layer at `positions`. Clusters omit most of the open ground.
    pub fn collect_takeoffs_at(&self, positions: impl IntoIterator<Item = Plan>) -> Vec<Takeoff> {
        (positions.into_iter())
            .flat_map(|position| self.context.coverage.iter_points_near(position, LOCATE_RADIUS))
            .filter(|point| self.is_unprocessed[point.sample as usize])
            .map(Takeoff::from_point)
            .collect()
    }

    /// Calls `plan_item` on each of `items` in parallel, and returns the edges found in the order of `items`.
    pub fn plan_in_parallel<T: Send>(
        &self,
        items: &mut [T],
        chunk_size: usize,
        plan_item: impl Fn(&mut T, &mut PlannerWorker) + Sync,
    ) -> Vec<ProposedEdge> {
        let environment = &self.context.environment;
        let edges = items.par_chunks_mut(chunk_size).flat_map_iter(|chunk| {
            let mut worker = PlannerWorker {
                queries: environment.create_queries(),
                geometry: environment.geometry.create_mover_for(environment.agent),
                sight: LineOfSight::new(environment.geometry.level(), environment.stop_volumes),
                exhausted_targets: Vec::new(),
                arrivals: Vec::new(),
                edges: Vec::new(),
            };
            for item in chunk {
                plan_item(item, &mut worker);
            }
            self.move_count.fetch_add(worker.queries.move_count(), Ordering::Relaxed);
            worker.edges
        });
        edges.collect()
    }
}
