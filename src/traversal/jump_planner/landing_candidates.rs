//! Landing candidates: the positions at which flights and swims are aimed.
//!
//! Every walkable surface has a boundary. The boundary edges of the level's low-slope triangles, plus its ridge edges
//! and peak vertices, therefore include a point of every surface that walking has not reached. Every wedge has a steep
//! face, so sliding down those faces finds the wedges. None of this depends on the scene's grid.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::trajectories::MoveTarget;
use crate::collision::Shape;
use crate::controller::{BuiltinMover, BuiltinMoverFactory};
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Aabb2, Aabb3, Plan, Point, polygon};
use crate::level::Level;
use crate::movement::{Mover, Outcome, Request, Until};
use crate::probe::Environment;
use crate::scene::Agent;

/// The landing candidates of each block that has been in range of a takeoff.
pub(crate) type CandidateCache = FxHashMap<IVec2, Vec<LandingCandidate>>;

/// The fractions of a piece of an edge at which room to stand is searched for, in order.
const STANDING_FRACTIONS: [f64; 3] = [0.5, 0.05, 0.95];

/// A piece of geometry near which the agent may come to rest.
#[derive(Clone, Copy)]
enum Feature {
    /// A short piece of a boundary edge. `inward` leads onto its surface, and is zero on a ridge or a peak.
    Edge { ends: (Point, Point), inward: Plan },
    /// The end of a boundary edge. `along` is the direction of the edge toward it.
    Corner { vertex: Point, outward: Plan, along: Plan },
    /// A position of the feet just above a face that is too steep to stand on.
    SteepFace(Point),
}

/// Where to aim a flight so that the agent comes to rest near a feature.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    /// The part of the edge to aim at.
    ends: (Point, Point),
    /// The offset from the edge to where the agent can stand.
    offset: Point,
    /// The horizontal direction from the edge onto its surface, or zero.
    pub inward: Plan,
    /// Where the agent comes to rest.
    pub rest_position: Point,
    pub is_wedged: bool,
}

impl Landing {
    fn at_position(position: Point) -> Self {
        Self {
            ends: (position, position),
            offset: Point::ZERO,
            inward: Plan::ZERO,
            rest_position: position,
            is_wedged: false,
        }
    }

    pub fn midpoint(&self) -> Point {
        self.ends.0.midpoint(self.ends.1)
    }

    /// The target at the point of the edge that is horizontally nearest to `start`.
    pub fn find_target(&self, start: Point) -> MoveTarget {
        let ledge = polygon::closest_point_on_edge(self.ends, start.truncate());
        MoveTarget { ledge, position: ledge + self.offset, inward: self.inward }
    }
}

/// A feature, with the results of the tests on it so far.
pub(crate) struct LandingCandidate {
    feature: Feature,
    /// The cached result of [`Self::find_landing`], once it has been computed.
    landing: Option<Option<Landing>>,
    /// Whether a flight at the candidate has failed, although its path seemed free.
    has_failed_flight: bool,
    /// Whether the space around it has been in sight of any takeoff. `None` until that is tested.
    pub(super) was_in_sight: Option<bool>,
}

impl LandingCandidate {
    fn new(feature: Feature) -> Self {
        Self { feature, landing: None, has_failed_flight: false, was_in_sight: None }
    }

    pub(super) fn midpoint(&self) -> Point {
        match self.feature {
            Feature::Edge { ends, .. } => ends.0.midpoint(ends.1),
            Feature::Corner { vertex: position, .. } | Feature::SteepFace(position) => position,
        }
    }

    /// The ends of the edge and the direction onto its surface. `None` for any other feature.
    pub(super) fn edge(&self) -> Option<((Point, Point), Plan)> {
        if let Feature::Edge { ends, inward } = self.feature { Some((ends, inward)) } else { None }
    }

    /// Whether the tests so far have shown that the agent cannot come to rest here.
    pub(super) fn is_rejected(&self) -> bool {
        matches!(self.landing, Some(None))
    }

    /// Records a failed flight, and returns whether the candidate is rejected.
    ///
    /// The first failure starts the expensive test whether the candidate is inside a closed solid.
    pub(super) fn record_failed_flight(&mut self, level: &Level, agent: &Agent) -> bool {
        if !std::mem::replace(&mut self.has_failed_flight, true)
            && let Some(Some(landing)) = self.landing
            && level
                .find_enclosing_solid(landing.rest_position + Point::Z * agent.collision_shape().height / 2.0)
                .is_some()
        {
            self.landing = Some(None);
        }
        self.is_rejected()
    }

    /// Finds where the agent comes to rest near the feature, if anywhere.
    pub(super) fn find_landing(&mut self, mover: &mut BuiltinMover, environment: &Environment) -> Option<Landing> {
        *self.landing.get_or_insert_with(|| match self.feature {
            Feature::Edge { ends, inward } => find_edge_landing(mover, environment, ends, inward),
            Feature::Corner { vertex, outward, along } => {
                find_corner_landing(mover, environment, vertex, [outward, along])
            }
            Feature::SteepFace(position) => find_slide_landing(mover, position)
                .filter(|landing| is_outside_stop_volumes(environment, landing.rest_position)),
        })
    }
}

/// A flight ends at a stop volume, so it does not get to the ground inside one.
fn is_outside_stop_volumes(environment: &Environment, position: Point) -> bool {
    environment.stop_volumes.is_clear(&Aabb3::from_points([position]))
}

/// Finds a position at which the agent can stand: on the surface, clear of a wall, overhanging a small foothold, or
/// beside a wall that stands on the edge.
fn find_edge_landing(
    mover: &mut BuiltinMover,
    environment: &Environment,
    ends: (Point, Point),
    inward: Plan,
) -> Option<Landing> {
    let agent = environment.agent;
    // The offsets from the axis to the leading point of the shape and of its support. A box leads with a corner.
    let (front, support) = match agent.shape {
        Shape::Capsule => (inward * agent.radius, inward * agent.max_overhang()),
        Shape::Box => [(inward * 1e3).clamp(Plan::NEG_ONE, Plan::ONE) * agent.radius; 2].into(),
    };
    let clearance = inward * 1.1 * front.dot(inward);
    let offsets = [inward * 0.4 * agent.radius, clearance, -0.5 * support, -0.98 * support, -clearance];
    // On a slope the feet are above the edge.
    let height_tolerance = (2.2 * agent.radius).min(agent.layer_height_tolerance());
    let fraction_count = if ends.0.distance(ends.1) < agent.radius / 2.0 { 1 } else { STANDING_FRACTIONS.len() };
    for fraction in STANDING_FRACTIONS.into_iter().take(fraction_count) {
        let point = ends.0.lerp(ends.1, fraction);
        for offset in offsets.into_iter().take(if inward == Plan::ZERO { 1 } else { offsets.len() }) {
            let min_z = point.z - agent.max_ledge_sink() - offset.dot(inward).max(POSITION_TOLERANCE);
            let feet = mover.find_standing_position(point + offset.extend(0.0), height_tolerance);
            let Some(feet) = feet.filter(|&feet| feet.z >= min_z && is_outside_stop_volumes(environment, feet)) else {
                continue;
            };
            if inward != Plan::ZERO && offset == -clearance {
                return Some(Landing::at_position(feet));
            }
            let ends = if fraction == STANDING_FRACTIONS[0] { ends } else { (point, point) };
            let offset = offset.extend((feet.z - point.z).max(0.0));
            return Some(Landing { ends, offset, inward, rest_position: feet, is_wedged: false });
        }
    }
    None
}

/// Finds a position that overhangs `vertex` between two `directions`, if a wall keeps the agent off the vertex itself.
fn find_corner_landing(
    mover: &mut BuiltinMover,
    environment: &Environment,
    vertex: Point,
    directions: [Plan; 2],
) -> Option<Landing> {
    let agent = environment.agent;
    if mover.is_position_free(vertex + Point::Z * agent.step) {
        return None;
    }
    [0.5, 0.85, 0.15].into_iter().find_map(|fraction| {
        let direction = directions[0].lerp(directions[1], fraction).normalize();
        let reach = match agent.shape {
            Shape::Capsule => agent.max_overhang(),
            Shape::Box => agent.radius / direction.abs().max_element(),
        };
        let position = vertex + (direction * 0.97 * reach).extend(0.0);
        let feet = mover.find_standing_position(position, agent.max_ledge_sink() + POSITION_TOLERANCE)?;
        is_outside_stop_volumes(environment, feet).then(|| Landing {
            offset: feet - vertex,
            ends: (vertex, vertex),
            ..Landing::at_position(feet)
        })
    })
}

/// Finds where the agent comes to rest after sliding down from `position`.
fn find_slide_landing(mover: &mut BuiltinMover, position: Point) -> Option<Landing> {
    if !mover.is_position_free(position) {
        return None;
    }
    let slide = mover.drive_toward_point(&Request::walk(position, position.truncate(), Until::Rest));
    match slide.outcome {
        Outcome::Wedged => Some(Landing { is_wedged: true, ..Landing::at_position(slide.end) }),
        Outcome::Landed => Some(Landing { rest_position: slide.end, ..Landing::at_position(position) }),
        _ => None,
    }
}

/// The length of a landing candidate, in meters: 1 m for a person.
pub(super) fn compute_piece_length(agent: &Agent) -> f64 {
    (3.5 * agent.radius).min((2.0 * agent.radius).max(1.0))
}

/// Collects the candidates whose midpoints are in `bounds`.
pub(super) fn collect_landing_candidates(
    geometry: &BuiltinMoverFactory,
    agent: &Agent,
    bounds: &Aabb2,
) -> Vec<LandingCandidate> {
    let piece_length = compute_piece_length(agent);
    let is_inside = |point: Point| point.truncate().cmpge(bounds.min).all() && point.truncate().cmplt(bounds.max).all();
    let mut candidates = Vec::new();
    let mut seen_keys = FxHashSet::default();
    for (start, end, inward) in geometry.find_surface_edges(bounds) {
        let Some((entry, exit)) = bounds.extruded(f64::MIN, f64::MAX).clip_segment(start, end) else { continue };
        let piece_count = (start.distance(end) / piece_length).ceil().max(1.0);
        for index in (entry * piece_count) as usize..(exit * piece_count).ceil() as usize {
            let [a, b] = [index, index + 1].map(|index| start.lerp(end, index as f64 / piece_count));
            // Fine meshes have far more boundary edges than are needed.
            let voxel = (a.midpoint(b) * Point::new(2.0, 2.0, 8.0) / piece_length).floor().as_ivec3();
            if is_inside(a.midpoint(b)) && seen_keys.insert((voxel, inward.round().as_ivec2())) {
                candidates.push(LandingCandidate::new(Feature::Edge { ends: (a, b), inward }));
                if index + 1 == piece_count as usize && inward != Plan::ZERO {
                    let corner = Feature::Corner { vertex: end, outward: -inward, along: -inward.perp() };
                    candidates.push(LandingCandidate::new(corner));
                }
            }
        }
    }
    seen_keys.clear();
    for (center, normal) in geometry.find_steep_faces(bounds) {
        let feet = center + agent.collision_shape().compute_resting_offset(normal) + normal * POSITION_TOLERANCE;
        let voxel = (center / piece_length).floor().as_ivec3();
        if is_inside(center) && seen_keys.insert((voxel, normal.truncate().round().as_ivec2())) {
            candidates.push(LandingCandidate::new(Feature::SteepFace(feet)));
        }
    }
    candidates
}
