//! Items and level exits as targets.

use glam::DVec3;

use super::converter::{EntityConverter, to_level_point};
use crate::import::quake::{Engine, Entity, ORIGIN_HEIGHT};
use crate::scene::targets::{Expect, Target};

/// The spawn flag of an item that does not drop to the floor.
const ITEM_SUSPENDED_FLAG: u32 = 1;

/// How far beyond its box the player picks up an item.
const QUAKE_PICKUP_REACH: f64 = 31.0;
const QUAKE3_PICKUP_REACH: f64 = 21.0;
/// The height of a resting item's origin above the floor.
const QUAKE3_ITEM_HEIGHT: f64 = 15.0;
/// Quake raises an item by this much before it drops it.
const QUAKE_ITEM_LIFT: f64 = 6.0;
/// Quake's boxed items have their origin at a corner, this far from the center along both horizontal axes.
const QUAKE_BOXED_ITEM_OFFSET: f64 = 16.0;
const QUAKE_BOXED_ITEMS: [&str; 5] = ["item_health", "item_shells", "item_spikes", "item_rockets", "item_cells"];
/// The rays that find an item's floor: its center, and just inside the corners of its box.
const FLOOR_PROBE_OFFSETS: [[f64; 2]; 5] = [[0.0, 0.0], [-14.0, -14.0], [-14.0, 14.0], [14.0, -14.0], [14.0, 14.0]];

/// The reach of an exit's target covers its trigger up to this size. A larger reach would extend through walls.
const MAX_EXIT_SIZE: f64 = 128.0;

impl EntityConverter<'_> {
    /// Returns where `item` rests after it has dropped to the floor.
    fn find_rest_position(&self, item: &Entity) -> DVec3 {
        let (center, height_above_floor) = match self.game.engine {
            Engine::Quake => {
                let offset = if QUAKE_BOXED_ITEMS.contains(&item.class()) { QUAKE_BOXED_ITEM_OFFSET } else { 0.0 };
                (item.origin() + DVec3::new(offset, offset, QUAKE_ITEM_LIFT), ORIGIN_HEIGHT)
            }
            Engine::Quake3 if item.has_flag(ITEM_SUSPENDED_FLAG) => return item.origin(),
            Engine::Quake3 => (item.origin(), QUAKE3_ITEM_HEIGHT),
        };
        let floor_heights = FLOOR_PROBE_OFFSETS.into_iter().filter_map(|[x, y]| {
            let origin = self.coordinate_system.to_world(to_level_point(center + DVec3::new(x, y, 0.0)));
            let hits = self.level.drawn().hits(origin, origin.with_z(self.level.bounds().min.z - 1.0));
            Some(self.coordinate_system.to_level(hits.first()?.point).0[2])
        });
        floor_heights.reduce(f64::max).map_or(center, |floor| center.with_z(floor + height_above_floor))
    }

    pub(super) fn convert_item(&self, entity: &Entity) -> Option<Target> {
        let class = entity.class();
        let has_item_prefix = ["item_", "weapon_", "ammo_", "holdable_"].iter().any(|prefix| class.starts_with(prefix));
        let is_flag = class.starts_with("team_CTF_") && class.ends_with("flag");
        let is_pickup = has_item_prefix && class != "item_botroam" || is_flag;
        is_pickup.then(|| Target {
            expect: if class.starts_with("item_key") { Expect::Reachable } else { Expect::Either },
            reach: if self.is_quake1() { QUAKE_PICKUP_REACH } else { QUAKE3_PICKUP_REACH },
            lies_at: Some(to_level_point(self.find_rest_position(entity))),
            ..Target::new(entity.name(), to_level_point(entity.origin()))
        })
    }

    pub(super) fn convert_exit(&self, entity: &Entity) -> Option<Target> {
        let bounds = entity.bounds();
        let is_exit = entity.class() == "trigger_changelevel" && self.is_quake1() && !bounds.is_empty();
        is_exit.then(|| Target {
            expect: if self.game.is_single_player { Expect::Reachable } else { Expect::Either },
            reach: bounds.size().max_element().min(MAX_EXIT_SIZE) / 2.0,
            exit: self.game.is_single_player,
            ..Target::new(entity.name(), to_level_point(bounds.center()))
        })
    }
}
