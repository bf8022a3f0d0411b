//! The links of doors, platforms and trains: a lift between each two stops, and a platform for the way between them.

use glam::DVec3;

use super::converter::to_level_point;
use crate::geometry::LevelPoint;
use crate::import::quake::{GameplayData, Platform, has_closed_path};
use crate::scene::definition::Scene;
use crate::scene::links::{Link, LinkEntry, LinkKind};

/// The distance from a hatch to the head of an agent that has dropped through it.
const HATCH_CLEARANCE: f64 = 2.0;

/// Adds the links of every moving platform.
///
/// `find_standing_position` returns a free position at the given depth below a stop, if there is one.
pub(crate) fn add_platform_links(
    scene: &mut Scene,
    game: &GameplayData,
    agent_height: f64,
    find_standing_position: impl Fn(&Platform, f64) -> Option<LevelPoint>,
) {
    for (name, platforms) in &game.moving_platforms {
        let stops: Vec<LevelPoint> =
            platforms.iter().filter_map(|platform| find_standing_position(platform, 0.0)).collect();
        // A platform with a single stop is a hatch: while it is away, the player drops through.
        if let ([platform], &[top]) = (&platforms[..], &stops[..])
            && let Some(below) = find_standing_position(platform, agent_height + HATCH_CLEARANCE)
        {
            scene.links.push(Link::new(name, LinkKind::Link, LinkEntry::Point(top), below));
        }
        for (ordinal, pair) in (1..).zip(stops.windows(2)) {
            let name = if stops.len() > 2 { format!("{name}, leg {ordinal}") } else { name.clone() };
            scene
                .links
                .push(Link { both_ways: true, ..Link::new(name, LinkKind::Lift, LinkEntry::Point(pair[0]), pair[1]) });
        }
        scene.links.extend(create_platform_link(name, platforms, game));
    }
}

/// Creates the link along the path through `stops`. Returns `None` if there are fewer than two.
fn create_platform_link(name: &str, stops: &[Platform], game: &GameplayData) -> Option<Link> {
    let entity = game.entities.iter().find(|entity| entity.name() == name)?;
    let is_loop = stops.len() > 2 && has_closed_path(entity, &game.entities);
    let (first, later_stops) = stops.split_first()?;
    let find_center = |stop: &Platform| to_level_point(stop.top.center().with_z(stop.top.max.z));
    let mut via: Vec<LevelPoint> = later_stops.iter().chain(is_loop.then_some(first)).map(find_center).collect();
    let to = via.pop()?;
    let shape = LinkEntry::Box { min: to_level_point(first.top.min - DVec3::Z), max: to_level_point(first.top.max) };
    Some(Link { via, both_ways: true, ..Link::new(format!("{name}, path"), LinkKind::Platform, shape, to) })
}
