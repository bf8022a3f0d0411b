//! Adds the edges into, through and out of links.

use glam::{I64Vec3, IVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flood_fill::{GraphEditor, TileSample};
use crate::geometry::Point;
use crate::geometry::tolerance::SKIN_WIDTH;
use crate::graph::{EndKind, TraversalKind, UnresolvedTraversal};
use crate::probe::{Link, LinkExit, MoveQueries, Station};
use crate::traversal::{
    ENTRY_INTERVAL, PlanningContext, find_link_entries, find_link_interceptions, plan_link_departures,
};

/// The distance between the exits of a pad that throws the agent into another link, in meters.
const FINE_EXIT_INTERVAL: f64 = 0.05;

/// A sample at which a link puts the agent, and its position.
type Exit = (TileSample, Point);

/// The samples that links have added so far.
#[derive(Default)]
pub(super) struct LinkExits {
    /// By the link's index, whether the fine interval applies, and the offset from the link's end in intervals. That
    /// offset is zero except on a pad.
    ends: FxHashMap<(usize, bool, IVec3), Exit>,
    /// The positions of the exits from which the agent only gets into a link again.
    relaying_exits: Vec<Point>,
    /// The centers of platforms, by the scene's link and the rounded position, so that legs share their ends.
    stations: FxHashMap<(u32, I64Vec3), Exit>,
    /// The scene's links whose stations have been added.
    built_platforms: FxHashSet<u32>,
}

/// The state of [`add_link_edges`].
struct LinkEditor<'a, 'b> {
    context: &'a PlanningContext<'a>,
    editor: &'a mut GraphEditor<'b>,
    exits: &'a mut LinkExits,
    queries: MoveQueries<'a>,
}

impl LinkEditor<'_, '_> {
    fn add_exit(&mut self, link: &Link, position: Point) -> Exit {
        let sample = self.editor.add_sample(position);
        let departures = plan_link_departures(&mut self.queries, self.context.environment.agent, link, position);
        if departures.iter().all(|departure| departure.end_kind == EndKind::Suspended)
            && matches!(link.exit, LinkExit::Push { .. })
        {
            self.exits.relaying_exits.push(position);
        }
        self.editor.add_traversals(sample, departures);
        (sample, position)
    }

    fn connect(&mut self, link: &Link, (source, start): Exit, (target, end): Exit) {
        let traversal = UnresolvedTraversal::new_suspended(TraversalKind::Link(link.scene_index), start, end);
        self.editor.connect_samples(source, traversal, target);
    }

    /// Returns the exit of the link at `link_index` that stands for `position`, and adds it if there is none.
    fn find_or_add_end(&mut self, link_index: usize, position: Point) -> Exit {
        let link = &self.context.environment.links[link_index];
        // A small pad gets exits at its center, its sides and its corners.
        let interval = (link.entry.bounds().size() / 2.0).min(Point::splat(ENTRY_INTERVAL)).with_z(ENTRY_INTERVAL);
        let find_or_add = |editor: &mut Self, is_fine: bool, interval: Point| {
            let key = (link_index, is_fine, ((position - link.end) / interval).round().as_ivec3());
            let exit = editor.exits.ends.get(&key).copied().unwrap_or_else(|| editor.add_exit(link, position));
            *editor.exits.ends.entry(key).or_insert(exit)
        };
        let exit = find_or_add(self, false, interval);
        // Adjacent pads can pass the agent back and forth, a little higher each time. A shared exit would undo that.
        if exit.1 != position && self.exits.relaying_exits.contains(&exit.1) {
            return find_or_add(self, true, Point::splat(FINE_EXIT_INTERVAL));
        }
        exit
    }

    /// Returns the center of `station`, and adds it and its rim if it is new.
    fn find_or_add_station(&mut self, link: &Link, station: &Station) -> Exit {
        let key = (link.scene_index, (station.center / SKIN_WIDTH).round().as_i64vec3());
        if let Some(&center) = self.exits.stations.get(&key) {
            return center;
        }
        let center = (self.editor.add_sample(station.center), station.center);
        for &(position, _) in &station.rim {
            let rim = self.add_exit(link, position);
            self.connect(link, center, rim);
            self.connect(link, rim, center);
        }
        *self.exits.stations.entry(key).or_insert(center)
    }

    /// Adds all stations of the scene's platform at `scene_index`, and the rides between them.
    fn build_platform(&mut self, scene_index: u32) {
        for leg in self.context.environment.links.iter().filter(|leg| leg.scene_index == scene_index) {
            let LinkExit::Stations { stations, is_two_way } = &leg.exit else { continue };
            for pair in stations.windows(2).filter(|pair| pair[1].is_reachable) {
                let [start, end] = [&pair[0], &pair[1]].map(|station| self.find_or_add_station(leg, station));
                self.connect(leg, start, end);
                if *is_two_way {
                    self.connect(leg, end, start);
                }
            }
        }
    }

    /// Finds the exits of the link at `link_index` for an agent that enters it at `entry`.
    fn find_exits(&mut self, link_index: usize, link_end: Point, entry: Point) -> Vec<Exit> {
        let link = &self.context.environment.links[link_index];
        let positions = match &link.exit {
            // A large pad also launches from where the agent enters it.
            LinkExit::Apex { .. } if entry.distance(link_end) > ENTRY_INTERVAL => vec![link_end, entry],
            LinkExit::Apex { .. } | LinkExit::Velocity(_) => vec![link_end],
            LinkExit::Push { .. } => vec![entry],
            LinkExit::Stations { stations, .. } => {
                if self.exits.built_platforms.insert(link.scene_index) {
                    self.build_platform(link.scene_index);
                }
                let measure_distance = |station: &Station| station.center.distance(entry);
                let nearest = stations.iter().min_by(|a, b| measure_distance(a).total_cmp(&measure_distance(b)));
                return Vec::from_iter(nearest.map(|station| self.find_or_add_station(link, station)));
            }
        };
        positions.into_iter().map(|position| self.find_or_add_end(link_index, position)).collect()
    }
}

/// Connects every link to the samples that `is_unprocessed` marks. Returns whether any edge was added.
pub(super) fn add_link_edges(
    context: &PlanningContext,
    editor: &mut GraphEditor,
    exits: &mut LinkExits,
    is_unprocessed: &[bool],
) -> bool {
    if context.environment.links.is_empty() {
        return false;
    }
    let mut link_editor = LinkEditor { context, editor, exits, queries: context.environment.create_queries() };
    let mut has_added_edge = false;
    for (link_index, link) in context.environment.links.iter().enumerate().filter(|(_, link)| !link.is_blocked) {
        let Ok(link_end) = link.free_end else { continue };
        // A link that triggers on entry is a stop volume, at which traversals are truncated already.
        if !link.triggers_on_entry {
            for edge in find_link_interceptions(context, link) {
                let source = link_editor.editor.find_tile_sample(edge.start.sample);
                link_editor.editor.add_traversals(source, [edge.traversal]);
                has_added_edge = true;
            }
        }
        for entry in find_link_entries(context, link, is_unprocessed) {
            let source = (link_editor.editor.attach_sample(entry), entry.position);
            for exit in link_editor.find_exits(link_index, link_end, entry.position) {
                link_editor.connect(link, source, exit);
            }
            has_added_edge = true;
        }
    }
    has_added_edge
}
