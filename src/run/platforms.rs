//! Fits the agent onto the copies of a Quake level's moving platforms. The level has one copy for each stop.

use crate::controller::resolve_penetration;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::geometry::{Aabb3, LevelPoint, Plan, Point};
use crate::import::quake::{GameplayData, Platform};
use crate::level::Level;
use crate::scene::{LinkEntry, LinkKind, Scene, add_platform_links};

/// The points of a platform at which the agent is tried, as fractions of the platform's width and length.
const SAMPLE_FRACTIONS: [[f64; 2]; 5] = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.25], [0.5, 0.75]];

/// Adds the links between the stops to `scene`. Returns `level` without the copies on which the agent does not fit, and
/// without those that obstruct the end of a link.
pub(super) fn connect_platforms(scene: &mut Scene, game: &GameplayData, level: Level) -> Level {
    let platforms: Vec<&Platform> = game.moving_platforms.iter().flat_map(|(_, platforms)| platforms).collect();
    if platforms.is_empty() {
        return level;
    }
    let agent = scene.resolved_agents().remove(0);
    let coordinate_system = scene.coordinate_system();
    let static_level = level.without(&Vec::from_iter(platforms.iter().map(|platform| platform.name.clone())));
    let find_standing_position = |Platform { top, .. }: &Platform, depth: f64| {
        let positions = SAMPLE_FRACTIONS.into_iter().filter_map(|[x, y]| {
            let candidate = top.min + top.size() * Point::new(x, y, 1.0) - Point::Z * depth;
            resolve_penetration(&static_level, &agent, coordinate_system.to_world(LevelPoint(candidate.into()))).ok()
        });
        let is_obstructed = |feet: &Point| resolve_penetration(&level, &agent, *feet).is_err();
        // A position that is also clear of the other copies is preferred, and below a hatch it is required.
        let feet = positions.min_by_key(is_obstructed).filter(|feet| depth == 0.0 || !is_obstructed(feet))?;
        Some(coordinate_system.to_level(feet))
    };
    add_platform_links(
        scene,
        game,
        coordinate_system.length_to_level(agent.collision_shape().height),
        find_standing_position,
    );

    let bodies = collect_obstructed_bodies(scene, &level, &static_level);
    let is_removed = |platform: &&Platform| {
        let [min, max] = [platform.top.min, platform.top.max].map(|corner| LevelPoint(corner.into()));
        let bounds = coordinate_system.box_to_world(min, max);
        bodies.iter().any(|body| body.overlaps(&bounds)) || find_standing_position(platform, 0.0).is_none()
    };
    let removed_names: Vec<String> =
        platforms.into_iter().filter(is_removed).map(|platform| platform.name.clone()).collect();
    if removed_names.is_empty() { level } else { level.without(&removed_names) }
}

/// Collects the box of each agent at each end of a link at which only copies of platforms obstruct it. In the game, a
/// platform is at one stop at a time.
fn collect_obstructed_bodies(scene: &Scene, level: &Level, static_level: &Level) -> Vec<Aabb3> {
    let mut ends = Vec::new();
    for link in scene.links.iter().filter(|link| !matches!(link.kind, LinkKind::Pad | LinkKind::Platform)) {
        ends.extend(link.to);
        if let LinkEntry::Point(position) = link.from {
            ends.push(position);
        }
    }
    let mut bodies = Vec::new();
    for agent in scene.resolved_agents() {
        for end in ends.iter().map(|&end| scene.coordinate_system().to_world(end)) {
            if resolve_penetration(level, &agent, end).is_err()
                && let Ok(feet) = resolve_penetration(static_level, &agent, end)
            {
                // The box begins above the feet, so that it excludes the copy on which the agent stands.
                let half_width = Plan::splat(agent.radius + POSITION_TOLERANCE);
                bodies.push(Aabb3 {
                    min: feet + (-half_width).extend(POSITION_TOLERANCE),
                    max: feet + half_width.extend(agent.collision_shape().height + POSITION_TOLERANCE),
                });
            }
        }
    }
    bodies
}
