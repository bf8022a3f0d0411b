//! The moves that the exploration asks a mover for: two-way walks, and one-way traversals.

use std::sync::Arc;

use super::stop_volumes::StopVolumes;
use super::walk::{Walk, WalkStop};
use super::water::Water;
use crate::geometry::tolerance::{CONTACT_OFFSET, POSITION_TOLERANCE, SKIN_WIDTH, STOP_MARGIN};
use crate::geometry::{Aabb2, Plan, Point};
use crate::graph::{EdgeKind, EndKind, Flight, FlightStart, TraversalKind, UnresolvedTraversal};
use crate::movement::{Action, Drive, MovementMode, Mover, Obstacle, Outcome, Request, Until};
use crate::scene::Agent;

/// Two ends of moves within this horizontal distance, in meters, are the same position.
const SAME_POSITION_TOLERANCE: f64 = SKIN_WIDTH;

/// The ground in an open cell is assumed to stay within this many cell sizes above or below a known position in it.
const OPEN_CELL_HEIGHT_RANGE_IN_CELLS: f64 = 2.0;

/// One thread's mover, with the scene's stop volumes, water and fall limit applied to its results.
pub(crate) struct MoveQueries<'a> {
    mover: Box<dyn Mover + 'a>,
    agent: &'a Agent,
    stop_volumes: &'a StopVolumes,
    water: &'a Water,
    /// Heights that differ by less than this at one horizontal position are in the same layer. In meters.
    layer_tolerance: f64,
    move_count: u64,
}

impl<'a> MoveQueries<'a> {
    pub(super) fn new(
        mover: Box<dyn Mover + 'a>,
        agent: &'a Agent,
        stop_volumes: &'a StopVolumes,
        water: &'a Water,
    ) -> Self {
        Self { mover, agent, stop_volumes, water, layer_tolerance: agent.layer_height_tolerance(), move_count: 0 }
    }

    /// The number of requests sent to the mover so far.
    pub fn move_count(&self) -> u64 {
        self.move_count
    }

    #[inline(always)]
    fn execute_request(&mut self, request: &Request) -> Drive {
        self.move_count += 1;
        self.mover.drive_toward_point(request)
    }

    /// Whether the mover can prove that all of `cell` is open ground, and no stop volume is near it.
    ///
    /// `position` is in the cell. On success, the missing `corner_heights` are filled in.
    pub fn prove_cell_open(&mut self, position: Point, cell: &Aabb2, corner_heights: &mut [Option<f64>; 4]) -> bool {
        let height_range = OPEN_CELL_HEIGHT_RANGE_IN_CELLS * cell.size().x;
        self.stop_volumes.is_clear(&cell.extruded(position.z - height_range, position.z + height_range))
            && self.mover.prove_cell_is_open(position, cell, corner_heights)
    }

    /// Whether the mover can prove that the polygon with `vertices` encloses no hole that the agent fits through.
    pub fn prove_ring_has_no_hole(&mut self, vertices: &[Point]) -> bool {
        self.mover.prove_ring_has_no_hole(vertices)
    }

    /// Walks straight from `start` toward `target`, as far as the walk is reversible and enters no stop volume.
    pub fn walk(&mut self, start: Point, target: Plan) -> Walk {
        if target == start.truncate() {
            return Walk { end: start, stop: None, is_fully_supported: true };
        }
        let result = self.execute_request(&Request::walk(start, target, Until::FirstObstacle));
        // Nearly all walks return here, which avoids copying the result.
        if result.reversible && self.stop_volumes.is_empty() {
            return Walk::from_move(start, target, &result);
        }
        let mut walk = Walk::from_move(start, target, &result);
        if !result.reversible && !self.can_walk_back(start, walk.end) {
            walk = self.bisect_reversible_part(start, target);
        }
        let Some(crossing) = self.stop_volumes.find_crossing(start, walk.end) else { return walk };
        let nearer_target =
            start.lerp(walk.end, crossing.fraction).truncate().move_towards(start.truncate(), STOP_MARGIN);
        // The ground between the ends is not straight, so the top or bottom of a volume can take several recursions.
        let shorter_walk = self.walk(start, nearer_target);
        let obstacle = Obstacle { outward: crossing.outward, ..Obstacle::default() };
        Walk { stop: shorter_walk.stop.or(Some(WalkStop { kind: crossing.kind, obstacle })), ..shorter_walk }
    }

    /// Whether a straight walk from `end` returns to `start`.
    fn can_walk_back(&mut self, start: Point, end: Point) -> bool {
        if end.distance(start) <= CONTACT_OFFSET {
            return true;
        }
        let result = self.execute_request(&Request::walk(end, start.truncate(), Until::FirstObstacle));
        let walk = Walk::from_move(end, start.truncate(), &result);
        walk.stop.is_none() && self.is_same_position(walk.end, start)
    }

    /// Finds the longest reversible walk from `start` toward `target`. Its end counts as a ledge.
    fn bisect_reversible_part(&mut self, start: Point, target: Plan) -> Walk {
        let mut reversible_end = start;
        let mut irreversible_target = target;
        while reversible_end.truncate().distance(irreversible_target) > SAME_POSITION_TOLERANCE {
            let midpoint = reversible_end.truncate().midpoint(irreversible_target);
            let result = self.execute_request(&Request::walk(start, midpoint, Until::FirstObstacle));
            let walk = Walk::from_move(start, midpoint, &result);
            if (result.reversible || self.can_walk_back(start, walk.end)) && walk.stop.is_none() {
                reversible_end = walk.end;
            } else {
                irreversible_target = midpoint;
            }
        }
        Walk { end: reversible_end, stop: Some(WalkStop::from_kind(EdgeKind::Ledge)), is_fully_supported: false }
    }

    fn is_same_position(&self, a: Point, b: Point) -> bool {
        (a - b).truncate().length() <= SAME_POSITION_TOLERANCE && (a.z - b.z).abs() < self.layer_tolerance
    }

    /// Whether a straight two-way walk connects `start` and `end`.
    pub fn can_walk_between(&mut self, start: Point, end: Point) -> bool {
        let walk = self.walk(start, end.truncate());
        walk.stop.is_none() && self.is_same_position(walk.end, end)
    }

    /// Moves from `start` toward `target`, sliding along walls and falling off ledges.
    ///
    /// Returns `None` if the mover stalls, or if the agent stays on the ground and either moves no farther than the
    /// arrival tolerance or can move back to `start`.
    pub fn try_one_way_move(&mut self, start: Point, target: Plan) -> Option<UnresolvedTraversal> {
        let traversal = self.move_and_slide(start, target)?;
        if traversal.is_airborne || traversal.end_kind != EndKind::Ground {
            return Some(traversal);
        }
        let end = traversal.end_position();
        (start.distance(end) > POSITION_TOLERANCE && !self.can_slide_to(end, start)).then_some(traversal)
    }

    fn can_slide_to(&mut self, start: Point, end: Point) -> bool {
        let result = self.execute_request(&Request::walk(start, end.truncate(), Until::Rest));
        result.outcome == Outcome::Arrived && self.is_same_position(result.end, end)
    }

    /// Moves from `start` toward `target`, sliding along walls and falling off ledges, up to the first stop volume.
    ///
    /// An agent that can crouch does so. Returns `None` if the mover stalls.
    pub fn move_and_slide(&mut self, start: Point, target: Plan) -> Option<UnresolvedTraversal> {
        let traversal = self.execute_drop(&Request::walk(start, target, Until::Rest))?;
        Some(self.apply_fall_limit(traversal))
    }

    /// Moves as [`Self::move_and_slide`] does, but without crouching.
    pub fn move_and_slide_upright(&mut self, start: Point, target: Plan) -> Option<UnresolvedTraversal> {
        let request =
            Request { upright: self.agent.crouch_height.is_some(), ..Request::walk(start, target, Until::Rest) };
        let traversal = self.execute_drop(&request)?;
        Some(self.apply_fall_limit(traversal))
    }

    /// Drops the agent from `position`. The fall limit does not apply, because the game put the agent there.
    pub fn drop_to_ground(&mut self, position: Point) -> Option<UnresolvedTraversal> {
        self.execute_drop(&Request::walk(position, position.truncate(), Until::Rest))
    }

    /// Executes `flight` from `start`. Returns `None` if the mover stalls or the agent stays on the ground.
    ///
    /// The fall limit does not apply to a launch, because the game made it.
    pub fn fly(&mut self, start: Point, flight: impl Into<Arc<Flight>>) -> Option<UnresolvedTraversal> {
        let flight = flight.into();
        let is_launch = flight.start() == FlightStart::Launch;
        self.move_count += 1;
        let result = self.mover.execute_inputs(start, &flight.inputs);
        let target = result.end.truncate();
        let traversal = self.convert_result(start, target, TraversalKind::Flight(flight), result)?;
        traversal.is_airborne.then(|| if is_launch { traversal } else { self.apply_fall_limit(traversal) })
    }

    /// Whether a straight swim from `start` reaches `end` without touching an obstacle or leaving the water.
    pub fn can_swim_straight(&mut self, start: Point, end: Point) -> bool {
        self.execute_swim(start, end, Until::FirstObstacle).outcome == Outcome::Arrived
            && self.water.is_segment_swimmable(start, end)
    }

    /// Swims from `start` toward `target`, sliding along obstacles, and returns the end position.
    pub fn swim_and_slide(&mut self, start: Point, target: Point) -> Point {
        self.execute_swim(start, target, Until::Rest).end
    }

    fn execute_swim(&mut self, start: Point, target: Point, stop_condition: Until) -> Drive {
        let walk = Request::walk(start, target.truncate(), stop_condition);
        self.execute_request(&Request { mode: MovementMode::Swim { target_z: target.z }, ..walk })
    }

    /// Marks `traversal` as fatal if it ends out of the water after a longer fall than the agent survives.
    fn apply_fall_limit(&self, mut traversal: UnresolvedTraversal) -> UnresolvedTraversal {
        if matches!(traversal.end_kind, EndKind::Ground | EndKind::Wedged)
            && self.agent.max_fall.is_some_and(|max_fall| traversal.fall_height() > max_fall + SKIN_WIDTH)
            && !self.water.is_buoyant_at(traversal.end_position())
        {
            traversal.end_kind = EndKind::Fatal;
        }
        traversal
    }

    fn execute_drop(&mut self, request: &Request) -> Option<UnresolvedTraversal> {
        let result = self.execute_request(request);
        self.convert_result(request.from, request.toward, TraversalKind::Drop, result)
    }

    /// Ends the path of `result` at a stop volume or in water. Returns `None` if the mover has stalled.
    fn convert_result(
        &self,
        start: Point,
        target: Plan,
        kind: TraversalKind,
        result: Drive,
    ) -> Option<UnresolvedTraversal> {
        let mut end_kind = match result.outcome {
            Outcome::Arrived | Outcome::Blocked | Outcome::Ledge | Outcome::Landed => EndKind::Ground,
            Outcome::Wedged => EndKind::Wedged,
            Outcome::FellOut => EndKind::OutOfWorld,
            Outcome::Stalled => return None,
        };
        let is_airborne = !result.fall.is_empty() || end_kind != EndKind::Ground;
        let mut path = if result.fall.is_empty() { vec![start] } else { result.fall };
        path.pop_if(|last| last.distance(result.end) <= SAME_POSITION_TOLERANCE);
        path.push(result.end);

        let is_pad_launch = kind.flight().map(|flight| flight.inputs[0]).is_some_and(|first| {
            first.action == Action::Push || first.action == Action::Launch && first.velocity.z > 0.0
        });
        match self.stop_volumes.truncate_path(&mut path, end_kind == EndKind::OutOfWorld, is_pad_launch) {
            Some(EdgeKind::Link) => end_kind = EndKind::Suspended,
            Some(volume_kind) => end_kind = EndKind::StopVolume(volume_kind),
            None => {}
        }
        // A swimmer can stay afloat instead of sinking to where it would die or be wedged.
        let avoids_sinking = end_kind == EndKind::Wedged || end_kind.is_deadly() && !self.water.is_buoyant_at(start);
        if avoids_sinking && let Some((segment_index, entry)) = self.water.find_entry(&path) {
            path.truncate(segment_index + 1);
            path.push(entry);
            end_kind = EndKind::Suspended;
        }
        Some(UnresolvedTraversal { kind, target, path, is_airborne, end_kind })
    }
}
