//! The search for a flight to one target from a list of takeoffs.

use super::approach_points::ApproachPoints;
use super::pass::{Effort, PlannerWorker, TraversalPass};
use super::takeoffs::{RankedTakeoff, Takeoff};
use super::trajectories::{Approach, MoveTarget};
use crate::geometry::Plan;
use crate::graph::{Flight, RegionId};

/// How much is tried for one target from the takeoffs of one region.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The number of takeoffs from which flights are executed.
    takeoff_count: usize,
    /// The number of takeoffs from which steered flights are proposed.
    steered_takeoff_count: usize,
    /// The number of flights from one takeoff that are executed besides the direct ones.
    indirect_flight_count: usize,
}

impl Budget {
    /// The budget for a target beside one at which a thorough search has failed.
    pub const REDUCED: Self = Self { takeoff_count: 3, steered_takeoff_count: 3, indirect_flight_count: 4 };

    pub fn for_effort(effort: Effort) -> Self {
        match effort {
            Effort::Direct => Self { takeoff_count: 4, steered_takeoff_count: 0, indirect_flight_count: 0 },
            Effort::Thorough => Self { takeoff_count: 12, steered_takeoff_count: 12, indirect_flight_count: 6 },
        }
    }
}

/// The takeoffs that have been used for one region, from the ground or from links.
struct Usage {
    key: (RegionId, bool),
    tried: Vec<Takeoff>,
    steered: Vec<Takeoff>,
}

/// Yields takeoffs with the flights worth executing from them, the easiest first, within a budget for each region.
pub(super) struct FlightSearch<'a> {
    /// The most expensive first.
    pending: Vec<RankedTakeoff<'a>>,
    usages: Vec<Usage>,
    budget: Budget,
    /// If the search steers, the free space around the target.
    approach_points: Option<&'a ApproachPoints>,
}

impl<'a> FlightSearch<'a> {
    pub fn new(
        mut takeoffs: Vec<RankedTakeoff<'a>>,
        approach_points: Option<&'a ApproachPoints>,
        budget: Budget,
    ) -> Self {
        takeoffs.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        Self { pending: takeoffs, usages: Vec::new(), budget, approach_points }
    }

    /// Drops the takeoffs from which `region` is reachable, because a flight from it has succeeded.
    pub fn mark_connected(&mut self, pass: &TraversalPass, region: RegionId) {
        self.pending.retain(|ranked| !pass.reachability.can_reach(ranked.region, region));
    }

    /// Finds the next takeoff from which any flight to the target that `find_target` gives may be free.
    pub fn find_next(
        &mut self,
        pass: &TraversalPass,
        worker: &mut PlannerWorker,
        find_target: impl Fn(&RankedTakeoff) -> MoveTarget,
    ) -> Option<(RankedTakeoff<'a>, Vec<Flight>)> {
        let environment = &pass.context.environment;
        let budget = self.budget;
        loop {
            let ranked = self.pending.pop()?;
            let RankedTakeoff { takeoff, moves, region, .. } = ranked;
            let key = (region, ranked.is_launch());
            let usage_index = self.usages.iter().position(|usage| usage.key == key).unwrap_or_else(|| {
                self.usages.push(Usage { key, tried: Vec::new(), steered: Vec::new() });
                self.usages.len() - 1
            });
            let usage = &mut self.usages[usage_index];
            let is_apart = |others: &[Takeoff], distance: f64| {
                others.iter().all(|other| {
                    other.position.distance(takeoff.position) > distance
                        || other.outward == Plan::ZERO && takeoff.outward != Plan::ZERO
                })
            };
            if usage.tried.len() >= budget.takeoff_count || !is_apart(&usage.tried, 2.0 * environment.agent.radius) {
                continue;
            }
            let steers = usage.steered.len() < budget.steered_takeoff_count
                && is_apart(&usage.steered, 3.0 * environment.agent.radius)
                && self.approach_points.is_some_and(|points| points.is_in_sight_of(&mut worker.sight, &ranked));
            let (mut flights, mut indirect_flights) = (Vec::new(), Vec::new());
            let target = find_target(&ranked);
            for approach in moves.iter().filter_map(|available| Approach::new(available, &takeoff, target)) {
                approach.propose_direct(&mut worker.sight, &mut flights);
                if budget.indirect_flight_count > 0 {
                    approach.propose_varied(&mut worker.sight, environment.geometry.level(), &mut indirect_flights);
                }
                if steers {
                    approach.propose_steered(&mut worker.sight, &mut indirect_flights);
                }
            }
            usage.steered.extend(steers.then_some(takeoff));
            // Each takeoff gets another selection, so that together they cover all variants.
            let stride = indirect_flights.len().div_ceil(budget.indirect_flight_count.max(1)).max(1);
            flights.extend(indirect_flights.into_iter().skip(usage.tried.len() % stride).step_by(stride));
            if !flights.is_empty() {
                usage.tried.push(takeoff);
                return Some((ranked, flights));
            }
        }
    }
}
