//! Takeoffs: the positions from which flights and swims start. They are the samples on ledges and at the ends of links,
//! and the locally highest positions elsewhere.

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::geometry::{Aabb3, Plan, Point};
use crate::graph::{Coverage, EdgeKind, RegionId, SampleId, SurfacePoint, TraversalEnd};
use crate::scene::Agent;
use crate::traversal::ballistics::{Ballistics, Departure};
use crate::traversal::context::PlanningContext;
use crate::traversal::links::find_departure;
use crate::traversal::moves::{AvailableMove, list_moves};

/// A goal or a swim is tried from at most this many groups, each of which is one layer of one region.
const MAX_GROUP_COUNT: usize = 5;

/// The maximum number of takeoffs tried in each group.
const MAX_TAKEOFF_COUNT: usize = 3;

/// A position from which to fly or swim.
#[derive(Clone, Copy)]
pub(super) struct Takeoff {
    /// The sample at the position, or one from which a straight walk leads there.
    pub sample: SampleId,
    pub position: Point,
    /// The direction off the ledge, or zero if the position is not on one.
    pub outward: Plan,
}

impl Takeoff {
    pub fn new(coverage: &Coverage, sample: SampleId, outward: Plan) -> Self {
        Self { sample, position: coverage.sample_position(sample), outward }
    }

    pub fn from_point(point: SurfacePoint) -> Self {
        Self { sample: point.sample, position: point.position, outward: Plan::ZERO }
    }
}

/// A takeoff with its estimated cost for one target. A lower cost is more likely to succeed.
#[derive(Clone, Copy)]
pub(super) struct RankedTakeoff<'a> {
    pub cost: f64,
    pub region: RegionId,
    pub takeoff: Takeoff,
    /// The moves that the agent can begin there.
    pub moves: &'a [AvailableMove<'a>],
}

impl RankedTakeoff<'_> {
    /// Whether the takeoff is the end of a link, which sets the agent's velocity.
    pub fn is_launch(&self) -> bool {
        self.moves.first().is_some_and(|available| available.ballistics.fixed_velocity().is_some())
    }
}

/// The takeoffs in one block, one layer and one region that have the same moves.
pub(super) struct TakeoffCluster<'a> {
    pub region: RegionId,
    pub bounds: Aabb3,
    pub members: Vec<Takeoff>,
    pub moves: Vec<AvailableMove<'a>>,
    /// The limits of those of `moves` that the pass uses and that no other one exceeds.
    farthest_moves: Vec<Ballistics<'a>>,
    departure: Departure,
}

impl TakeoffCluster<'_> {
    /// Whether any position in `bounds` may be in range of a move from any member.
    pub fn may_reach(&self, bounds: &Aabb3) -> bool {
        self.farthest_moves.iter().any(|ballistics| ballistics.may_reach(&self.bounds, bounds))
    }
}

/// Collects `extra_takeoffs` and the takeoffs among the samples that `is_unprocessed` marks, in a deterministic order.
pub(super) fn collect_takeoff_clusters<'a>(
    context: &PlanningContext<'a>,
    is_unprocessed: &[bool],
    extra_takeoffs: Vec<Takeoff>,
    block_size: f64,
    includes_steep_faces: bool,
) -> Vec<TakeoffCluster<'a>> {
    let coverage = context.coverage;
    let agent = context.environment.agent;
    let mut clusters_by_block: FxHashMap<IVec2, Vec<TakeoffCluster>> = FxHashMap::default();
    let mut add_takeoff = |takeoff: Takeoff, departure: Departure| {
        let region = context.regions.sample_region(takeoff.sample);
        let block = (takeoff.position.truncate() / block_size).floor().as_ivec2();
        let clusters = clusters_by_block.entry(block).or_default();
        let is_match = |cluster: &TakeoffCluster| {
            (cluster.region, cluster.departure) == (region, departure)
                && (cluster.members[0].position.z - takeoff.position.z).abs() < agent.min_layer_separation()
        };
        let index = clusters.iter().position(is_match).unwrap_or_else(|| {
            let moves = list_moves(agent, departure);
            let find_last = |needs_steep_face: bool| {
                let last = moves.iter().rfind(|available| available.definition.needs_steep_face() == needs_steep_face);
                last.filter(|_| includes_steep_faces || !needs_steep_face).map(|available| available.ballistics)
            };
            let farthest_moves = [true, false].into_iter().filter_map(find_last).collect();
            clusters.push(TakeoffCluster {
                region,
                bounds: Aabb3::EMPTY,
                members: Vec::new(),
                moves,
                farthest_moves,
                departure,
            });
            clusters.len() - 1
        });
        clusters[index].bounds = clusters[index].bounds.union(&Aabb3::from_points([takeoff.position]));
        clusters[index].members.push(takeoff);
    };
    for boundary in &coverage.boundary {
        if is_unprocessed[boundary.sample as usize] && boundary.kind != EdgeKind::Wall {
            add_takeoff(Takeoff::new(coverage, boundary.sample, boundary.outward), Departure::Ground);
        }
    }
    let highest = find_highest_samples(context, is_unprocessed);
    for takeoff in highest.into_iter().map(|sample| Takeoff::new(coverage, sample, Plan::ZERO)).chain(extra_takeoffs) {
        add_takeoff(takeoff, Departure::Ground);
    }
    // Footholds that are too small for a polygon, floating positions, and the ends of links.
    let mut is_pending = is_unprocessed.to_vec();
    for traversal in &coverage.traversals {
        let Some(sample) = traversal.end.sample().filter(|&sample| is_pending[sample as usize]) else { continue };
        let departure = match traversal.end {
            TraversalEnd::Ground(_) if context.is_isolated(sample) => Some((Departure::Ground, Plan::ZERO)),
            TraversalEnd::Suspended(_) if context.environment.water.is_swimmable(traversal.end_position()) => {
                Some((Departure::Ground, Plan::ZERO))
            }
            TraversalEnd::Suspended(_) => find_departure(&context.environment, traversal),
            _ => None,
        };
        if let Some((departure, outward)) = departure {
            is_pending[sample as usize] = false;
            add_takeoff(Takeoff::new(coverage, sample, outward), departure);
        }
    }
    let mut clusters: Vec<TakeoffCluster> = clusters_by_block.into_values().flatten().collect();
    clusters.sort_by_key(|cluster| cluster.members[0].sample);
    clusters
}

/// Finds the highest unprocessed sample of each layer and walk component in each square of 4 × 4 cells, sorted by id.
fn find_highest_samples(context: &PlanningContext, is_unprocessed: &[bool]) -> Vec<SampleId> {
    let coverage = context.coverage;
    let layer_separation = context.environment.agent.min_layer_separation();
    let get_height = |sample: SampleId| coverage.sample_position(sample).z;
    let mut highest_by_key: FxHashMap<_, SampleId> = FxHashMap::default();
    for polygon in
        coverage.polygons.iter().filter(|polygon| is_unprocessed[coverage.polygon_vertices(polygon)[0] as usize])
    {
        let vertices = coverage.polygon_vertices(polygon).iter().copied();
        let top = vertices.max_by(|&a, &b| get_height(a).total_cmp(&get_height(b))).expect("a polygon has vertices");
        let layer = (get_height(top) / layer_separation).floor() as i32;
        let highest =
            highest_by_key.entry((polygon.cell >> 2_i32, layer, context.regions.walk_component(top))).or_insert(top);
        if get_height(top) > get_height(*highest) {
            *highest = top;
        }
    }
    let mut samples: Vec<SampleId> = highest_by_key.into_values().collect();
    samples.sort_unstable();
    samples
}

/// Selects the cheapest `candidates` that are more than an agent diameter apart, grouped by region and layer.
///
/// Each layer of a region is a separate group, because a floor may block the jumps from the cheapest layer.
pub(super) fn select_takeoffs<'a>(
    mut candidates: Vec<RankedTakeoff<'a>>,
    agent: &Agent,
) -> Vec<Vec<RankedTakeoff<'a>>> {
    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut groups: Vec<Vec<RankedTakeoff>> = Vec::new();
    for candidate in candidates {
        let position = candidate.takeoff.position;
        let is_apart = |other: &RankedTakeoff| other.takeoff.position.distance(position) > 2.0 * agent.radius;
        let is_match = |group: &Vec<RankedTakeoff>| {
            group[0].region == candidate.region
                && (group[0].takeoff.position.z - position.z).abs() < agent.min_layer_separation()
        };
        match groups.iter().position(is_match) {
            None if groups.len() < MAX_GROUP_COUNT => groups.push(vec![candidate]),
            Some(index) if groups[index].len() < MAX_TAKEOFF_COUNT && groups[index].iter().all(is_apart) => {
                groups[index].push(candidate);
            }
            _ => {}
        }
    }
    groups
}
