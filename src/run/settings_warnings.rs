//! Notes for results that suggest a mistake in the settings, not in the level.

use crate::controller::BuiltinMoverFactory;
use crate::error::{Error, Result};
use crate::flood_fill::MAX_POLYGON_COUNT;
use crate::geometry::{Aabb3, Plan, Point, Up, round_to_decimals};
use crate::graph::{Coverage, EdgeKind, TraversalEnd, TraversalKind};
use crate::import::Format;
use crate::level::{Level, TriangleId};
use crate::probe::Link;
use crate::scene::{Agent, Expect, LinkKind, Scene};

/// Statistics over a level use at most this many evenly spread triangles.
const MAX_SAMPLED_TRIANGLE_COUNT: usize = 4096;
/// Ground within this distance of the reached ground, or of the level, counts as nearby. In metres.
const NEARBY_DISTANCE: f64 = 15.0;
/// Reaching less than this fraction of the nearby ground gets a note, unless the reached area is large. In square metres.
const MIN_REACHED_FRACTION: f64 = 0.1;
const LARGE_AREA_M2: f64 = 2250.0;
/// A level seems to lie on its side if it is this much thinner along the world's y than along both other axes, and
/// this much more of its surface faces y than faces up.
const SIDEWAYS_EXTENT_RATIO: f64 = 0.6;
const SIDEWAYS_AREA_RATIO: f64 = 1.2;
/// In agent heights: a smaller level seems to be a miniature. One that exceeds both other limits, in extent and in the
/// width of its small triangles, seems to be in centimetres.
const MIN_LEVEL_EXTENT: f64 = 2.0;
const MAX_LEVEL_EXTENT: f64 = 200.0;
const MAX_SMALL_TRIANGLE_WIDTH: f64 = 4.0;
/// The units are checked before exploring if the level's footprint exceeds the size limit divided by this.
const SLOW_RUN_DIVISOR: f64 = 50.0;

fn sample_triangles(level: &Level) -> impl Iterator<Item = TriangleId> + '_ {
    level.solid_triangles().step_by(level.triangles().len().div_ceil(MAX_SAMPLED_TRIANGLE_COUNT))
}

/// Relies on levels being flat, with most of their area facing up or down.
fn check_up_axis(scene: &Scene, level: &Level) -> Option<String> {
    let projected_area: Point = sample_triangles(level).map(|triangle| level.area_normal(triangle).abs()).sum();
    let size = level.bounds().size();
    let is_sideways = size.y < SIDEWAYS_EXTENT_RATIO * size.z.min(size.x)
        && projected_area.y > SIDEWAYS_AREA_RATIO * projected_area.z;
    let other = if scene.coordinate_system().up == Up::Y { Up::Z } else { Up::Y };
    is_sideways.then(|| {
        format!("The level seems to lie on its side. If {other} is up in it, use --up {other} (\"up\" in a scene).")
    })
}

/// The lower quartile of the triangles' smallest heights, in metres.
fn measure_small_triangle_width(level: &Level) -> f64 {
    let measure_width = |triangle| {
        let [a, b, c] = level.triangle_positions(triangle);
        2.0 * level.area_normal(triangle).length() / a.distance(b).max(b.distance(c)).max(c.distance(a))
    };
    let mut widths: Vec<f64> = sample_triangles(level).map(measure_width).collect();
    widths.sort_by(f64::total_cmp);
    widths[widths.len() / 4]
}

fn check_units(scene: &Scene, level: &Level, agent: &Agent) -> Option<String> {
    let triangle_width = measure_small_triangle_width(level);
    let extent = level.bounds().size().max_element();
    let suggest = |factor: f64| {
        format!(
            "use --units-per-meter {} (\"units_per_meter\" in a scene)",
            scene.coordinate_system().units_per_meter * factor
        )
    };
    if extent < MIN_LEVEL_EXTENT * agent.height {
        Some(format!(
            "The whole level is {} m across, and the agent is {} m tall. If it is a miniature, say at 1:10, {}.",
            round_to_decimals(extent, 2),
            agent.height,
            suggest(0.1)
        ))
    } else if triangle_width > MAX_SMALL_TRIANGLE_WIDTH * agent.height && extent > MAX_LEVEL_EXTENT * agent.height {
        Some(format!(
            "The level is {} m across, and even its small triangles are {} m wide. If it is in centimetres, {}, or ten \
             times that for millimetres.",
            extent.round(),
            triangle_width.round(),
            suggest(100.0)
        ))
    } else {
        None
    }
}

/// A level in the wrong units would be explored for minutes. Fails if it seems to be and cannot fit in one run, and
/// returns a warning to show at once if it is merely large.
pub(super) fn check_size(scene: &Scene, level: &Level, agent: &Agent) -> Result<Option<String>> {
    let area = level.bounds().footprint().size().element_product();
    let max_area = MAX_POLYGON_COUNT as f64 * scene.cell_size_for(agent).powi(2);
    if scene.bounds.is_some() || area <= max_area / SLOW_RUN_DIVISOR {
        return Ok(None);
    }
    match check_units(scene, level, agent) {
        Some(cause) if area > max_area => Err(Error::LimitExceeded(format!(
            "the level is larger than the {:.1} km² that one run holds. {cause} Otherwise explore it in parts with --bounds.",
            max_area / 1e6
        ))),
        warning => Ok(warning),
    }
}

/// The warnings that follow from the level alone.
pub(super) fn check_level(scene: &Scene, level: &Level, agent: &Agent) -> Vec<String> {
    check_up_axis(scene, level).into_iter().chain(check_units(scene, level, agent)).collect()
}

/// Estimates the horizontal area of the walkable, upward-facing triangles in `region`. A triangle that is partly inside
/// counts with that fraction of its bounding box.
fn estimate_walkable_area(level: &Level, agent: &Agent, region: &Aabb3) -> f64 {
    let footprint = region.footprint();
    let mut area = 0.0;
    level.solid().visit_overlapping(region, |triangle| {
        let area_normal = level.area_normal(triangle);
        if area_normal.z > 0.0 && agent.is_walkable_normal(area_normal) {
            let bounds = Aabb3::from_points(level.triangle_positions(triangle)).footprint();
            let inside_fraction = (bounds.intersection(&footprint).size() / bounds.size()).max(Plan::ZERO);
            area += area_normal.z * inside_fraction.element_product();
        }
    });
    // Faces that are buried in other solids would count the same ground many times.
    area.min(footprint.intersection(&level.bounds().footprint()).size().element_product())
}

/// What one agent reached from the starts.
pub(super) struct ReachedGround<'a> {
    pub level: &'a Level,
    pub agent: &'a Agent,
    pub coverage: &'a Coverage,
    pub area_m2: f64,
    pub reaches_any_target: bool,
}

fn check_reached_fraction(scene: &Scene, reached: &ReachedGround) -> Option<String> {
    let ReachedGround { level, agent, coverage, area_m2, .. } = *reached;
    // Bounds make the result small on purpose.
    if area_m2 > LARGE_AREA_M2 || coverage.samples.is_empty() || scene.bounds.is_some() {
        return None;
    }
    let margin = Point::new(NEARBY_DISTANCE, NEARBY_DISTANCE, 2.0 * agent.height);
    let nearby_area = estimate_walkable_area(level, agent, &coverage.bounds().expanded(margin));
    (area_m2 < MIN_REACHED_FRACTION * nearby_area).then(|| {
        format!(
            "\"{}\" reaches only {} m² of about {} m² of ground nearby. The start may be shut in or on a perch (--start), \
             or the agent too big for the level (--radius, --height, --units-per-meter).",
            agent.name,
            round_to_decimals(area_m2, 1),
            nearby_area.round()
        )
    })
}

/// The warnings that follow from the level and from what an agent reached in it.
pub(super) fn check_reached_ground(scene: &Scene, reached: &ReachedGround) -> Vec<String> {
    // A narrow hall also looks like a level on its side, but in such a level no target would be reached.
    let up_axis_warning = check_up_axis(scene, reached.level).filter(|_| !reached.reaches_any_target);
    let units_warning = check_units(scene, reached.level, reached.agent);
    [up_axis_warning, units_warning, check_reached_fraction(scene, reached)].into_iter().flatten().collect()
}

/// Returns a note for each start that ends in a stop volume. Fails if all do, because the run would then pass without
/// having explored anything.
pub(super) fn check_stopped_starts(scene: &Scene, coverage: &Coverage) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for start in coverage.start_traversals() {
        let location = match start.end {
            TraversalEnd::StopVolume(EdgeKind::Bounds) => "outside the bounds",
            TraversalEnd::StopVolume(EdgeKind::Exit) => "in an exit volume",
            TraversalEnd::StopVolume(_) => "in a deadly volume or below the kill height",
            _ => continue,
        };
        let position = scene.coordinate_system().to_level(start.path[0]);
        notes.push(format!("The start at {position} is or lands {location}, so nothing is explored from it."));
    }
    if notes.len() == scene.starts.len() {
        return Err(Error::NoUsableStart(format!("{} Move the one or the other.", notes[0])));
    }
    Ok(notes)
}

/// Returns a note for each target and link that has no effect, which most often means a typo in its coordinates.
pub(super) fn check_unused_items(scene: &Scene, level: &Level, coverages: &[Coverage]) -> Vec<String> {
    let mut notes = Vec::new();
    let surroundings = level.bounds().expanded(Point::splat(NEARBY_DISTANCE));
    for target in &scene.targets {
        if target.expect != Expect::Reachable
            && !surroundings.contains(target.world_position(&scene.coordinate_system()))
        {
            notes.push(format!("The target \"{}\" at {} is far outside the level.", target.name, target.at));
        }
    }
    // The user did not write the links that come from a game's entities.
    if scene.geometry.iter().any(|entry| matches!(entry.format(), Some(Format::Map | Format::Bsp))) {
        return notes;
    }
    for (index, link) in (0..).zip(&scene.links) {
        let mut traversals = coverages.iter().flat_map(|coverage| &coverage.traversals);
        if !traversals.any(|traversal| traversal.kind == TraversalKind::Link(index)) {
            let is_blocked_for = |agent: &Agent| {
                let links = Link::resolve_all(scene, &BuiltinMoverFactory::new(level, agent), agent);
                links.iter().any(|resolved| resolved.scene_index == index && resolved.is_blocked)
            };
            notes.push(if link.kind == LinkKind::Ladder && scene.resolved_agents().iter().all(is_blocked_for) {
                format!("The agent's body does not fit along the {link}: straight up from its lower end, then across.")
            } else {
                format!("No agent takes the {link}. Is its \"from\" at the feet of one?")
            });
        }
    }
    notes
}
