//! Testing a game's adapter: its axes and units, and that each response depends only on its request.

use super::replay::create_mover_error;
use crate::error::Result;
use crate::external::{DriveCommand, Game, Trace};
use crate::geometry::tolerance::{POSITION_TOLERANCE, SKIN_WIDTH};
use crate::geometry::{Plan, Point};
use crate::graph::{Coverage, EdgeKind};
use crate::level::Level;
use crate::scene::Agent;

/// The number of positions at which each kind of move is tried, at most.
const MAX_POSITION_COUNT: usize = 100;
/// A controller may differ from the geometry in places. A wrong axis or unit differs nearly everywhere.
const MIN_AGREEMENT_FRACTION: f64 = 0.8;
/// How far a game may stop from where the built-in mover does, in metres. Engines keep skins of a few centimetres.
const POSITION_MARGIN: f64 = 8.0 * POSITION_TOLERANCE;
/// The multiplier of Fibonacci hashing, which gives a fixed shuffle of the requests.
const SHUFFLE_MULTIPLIER: u32 = 0x9e37_79b9;

/// The result of one test of a game's adapter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConformanceCheck {
    /// What the adapter should do.
    pub name: &'static str,
    /// In how many attempts it did.
    pub success_count: usize,
    /// The number of attempts.
    pub attempt_count: usize,
    /// Whether enough attempts succeeded.
    pub passed: bool,
    /// The likely cause of a failure.
    pub hint: &'static str,
}

impl ConformanceCheck {
    fn new(name: &'static str, hint: &'static str, min_fraction: f64, outcomes: impl Iterator<Item = bool>) -> Self {
        let outcomes: Vec<bool> = outcomes.collect();
        let success_count = outcomes.iter().filter(|&&is_success| is_success).count();
        let passed = success_count as f64 >= min_fraction * outcomes.len() as f64;
        Self { name, success_count, attempt_count: outcomes.len(), passed, hint }
    }
}

fn sample_evenly<T: Copy>(items: &[T]) -> Vec<T> {
    items.iter().copied().step_by(items.len().div_ceil(MAX_POSITION_COUNT).max(1)).collect()
}

fn final_position(trace: &Trace) -> Point {
    trace[trace.len() - 1].feet
}

/// The ends of walks across open cells, cycling through all twelve ordered pairs of a cell's corners.
fn choose_walks(coverage: &Coverage) -> Vec<[Point; 2]> {
    let rings =
        coverage.polygons.iter().filter(|polygon| polygon.is_open).map(|polygon| coverage.polygon_vertices(polygon));
    let walks: Vec<[Point; 2]> = (rings.enumerate())
        .map(|(index, ring)| {
            [index, index + 1 + index / 4 % 3].map(|corner| coverage.sample_position(ring[corner % 4]))
        })
        .collect();
    sample_evenly(&walks)
}

/// Positions against walls, each with the direction into its wall.
fn choose_walls(coverage: &Coverage) -> Vec<(Point, Plan)> {
    let walls = coverage.boundary.iter().filter(|sample| sample.kind == EdgeKind::Wall);
    sample_evenly(&Vec::from_iter(walls.map(|wall| (coverage.sample_position(wall.sample), wall.outward))))
}

/// Compares `game` with `coverage`, which the built-in mover found for `agent` in `level`.
pub(super) fn check_conformance(
    game: &Game,
    level: &Level,
    agent: &Agent,
    coverage: &Coverage,
) -> Result<Vec<ConformanceCheck>> {
    let movers = game.create_mover_factory(level, agent);
    let walks = choose_walks(coverage);
    let walls = choose_walls(coverage);
    let stand_commands =
        walks.iter().map(|&[start, _]| movers.make_walk_command(start + Point::Z * POSITION_MARGIN, start.truncate()));
    let walk_commands = walks.iter().map(|&[start, end]| movers.make_walk_command(start, end.truncate()));
    let push_commands = walls
        .iter()
        .map(|&(start, outward)| movers.make_walk_command(start, start.truncate() + outward * agent.radius));
    let commands: Vec<DriveCommand> = stand_commands.chain(walk_commands).chain(push_commands).collect();
    let mut permutation: Vec<usize> = (0..commands.len()).collect();
    permutation.sort_by_key(|&index| (index as u32).wrapping_mul(SHUFFLE_MULTIPLIER));
    let shuffled: Vec<DriveCommand> = permutation.iter().map(|&index| commands[index].clone()).collect();

    let [traces, repeated_traces, shuffled_traces] = movers
        .with_backend(|backend| {
            Ok([
                backend.execute_commands(&commands)?,
                backend.execute_commands(&commands)?,
                backend.execute_commands(&shuffled)?,
            ])
        })
        .ok_or_else(|| create_mover_error(game))?;
    let ends: Vec<Point> = traces.iter().map(final_position).collect();
    let (stand_ends, other_ends) = ends.split_at(walks.len());
    let (walk_ends, push_ends) = other_ends.split_at(walks.len());
    let is_repeated = |index: usize, trace: &Trace| ends[index].distance(final_position(trace)) <= SKIN_WIDTH;
    Ok(vec![
        ConformanceCheck::new(
            "stands on the ground",
            "positions are the feet, in metres, with y up",
            MIN_AGREEMENT_FRACTION,
            stand_ends.iter().zip(&walks).map(|(end, [start, _])| end.distance(*start) <= POSITION_MARGIN / 2.0),
        ),
        ConformanceCheck::new(
            "walks where it is sent",
            "x and z must be as in the request, and a drive ends at its goal",
            MIN_AGREEMENT_FRACTION,
            walk_ends.iter().zip(&walks).map(|(end, [_, goal])| end.distance(*goal) <= 2.0 * POSITION_MARGIN),
        ),
        ConformanceCheck::new(
            "stops at walls",
            "its level may be mirrored or scaled, or its body not of the agent's size",
            MIN_AGREEMENT_FRACTION,
            (push_ends.iter().zip(&walls))
                .map(|(&end, &(start, outward))| (end - start).truncate().dot(outward).abs() <= POSITION_MARGIN),
        ),
        ConformanceCheck::new(
            "repeats itself",
            "something in the game is random or depends on the time",
            1.0,
            repeated_traces.iter().enumerate().map(|(index, trace)| is_repeated(index, trace)),
        ),
        ConformanceCheck::new(
            "answers alike in any order",
            "a teleport must also clear the velocity, the contacts and the ground state",
            1.0,
            permutation.iter().zip(&shuffled_traces).map(|(&index, trace)| is_repeated(index, trace)),
        ),
    ])
}
