//! Ray tests that reject a flight before the mover simulates it. Most targets in range are behind a wall.

use crate::geometry::Point;
use crate::graph::EdgeKind;
use crate::level::{Level, RayHit};
use crate::probe::StopVolumes;

/// The number of blocking triangles that are remembered. Nearby rays mostly hit the same few walls.
const RECENT_BLOCKER_COUNT: usize = 8;

/// A triangle that has blocked a ray, as one vertex and the two edges from it.
#[derive(Clone, Copy)]
struct Blocker {
    origin: Point,
    edges: [Point; 2],
    normal: Point,
}

impl Blocker {
    fn new([a, b, c]: [Point; 3]) -> Self {
        Self { origin: a, edges: [b - a, c - a], normal: (b - a).cross(c - a) }
    }

    /// Whether the segment passes through the triangle. A miss by rounding only costs a query of the BVH.
    #[inline]
    fn blocks(&self, start: Point, end: Point) -> bool {
        let (start, end) = (start - self.origin, end - self.origin);
        let (start_side, end_side) = (start.dot(self.normal), end.dot(self.normal));
        if start_side * end_side >= 0.0 {
            return false;
        }
        let crossing = start.lerp(end, start_side / (start_side - end_side));
        let u = crossing.cross(self.edges[1]).dot(self.normal);
        let v = self.edges[0].cross(crossing).dot(self.normal);
        u >= 0.0 && v >= 0.0 && u + v <= self.normal.length_squared()
    }
}

/// One thread's ray tests against the solid triangles of a level.
pub(super) struct LineOfSight<'a> {
    level: &'a Level,
    stop_volumes: &'a StopVolumes,
    /// The most recently hit first.
    recent_blockers: Vec<Blocker>,
}

impl<'a> LineOfSight<'a> {
    pub fn new(level: &'a Level, stop_volumes: &'a StopVolumes) -> Self {
        Self { level, stop_volumes, recent_blockers: Vec::new() }
    }

    /// Finds the first hit of the segment from `start` to `end` on a triangle that blocks from both sides.
    pub fn find_hit(&self, start: Point, end: Point) -> Option<RayHit> {
        self.level.solid().find_first_hit(start, end, |triangle| self.level.one_sided_normal(triangle).is_none())
    }

    /// Whether the agent dies if its feet move from `start` to `end`.
    pub fn is_deadly(&self, start: Point, end: Point) -> bool {
        self.stop_volumes.find_crossing(start, end).is_some_and(|crossing| crossing.kind == EdgeKind::Deadly)
    }

    /// Whether the polyline through `points` crosses no triangle that blocks from both sides.
    pub fn is_clear(&mut self, points: &[Point]) -> bool {
        let blocks = |blocker: &Blocker| points.windows(2).any(|segment| blocker.blocks(segment[0], segment[1]));
        if let Some(index) = self.recent_blockers.iter().position(blocks) {
            self.recent_blockers.swap(index / 2, index);
            return false;
        }
        let Some(hit) = points.windows(2).rev().find_map(|segment| self.find_hit(segment[1], segment[0])) else {
            return true;
        };
        self.recent_blockers.truncate(RECENT_BLOCKER_COUNT - 1);
        self.recent_blockers.insert(0, Blocker::new(self.level.sorted_positions(hit.triangle)));
        false
    }
}
