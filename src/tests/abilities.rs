//! Crouching, swimming and links.

use crate::geometry::Point;
use crate::graph::{RequiredAbility, compute_required_abilities};
use crate::results::AgentReport;
use crate::route::WaypointAction;
use crate::scene::{AgentSettings, Expect, Link, LinkEntry, LinkKind, VolumeKind};
use crate::test_support::common::*;
use crate::{Kind, LevelPoint, Scene};

fn make_crouching_agent() -> AgentSettings {
    AgentSettings { crouch_height: Some(1.0), ..AgentSettings::default() }
}

fn build_crawlway(height: f64) -> Blocks {
    let mut blocks = build_room();
    blocks.add_box("lintel", [-1.0, 1.0], [height, 6.0], [-5.0, 5.0]);
    blocks
}

/// Returns the actions on the route to the first target, without consecutive duplicates.
fn list_route_actions(report: &AgentReport) -> Vec<WaypointAction> {
    let mut actions = report.targets[0].route.moves.clone();
    actions.dedup();
    actions
}

#[test]
fn crouching_needs_two_centimeters_of_clearance() {
    assert!(reaches_goal(&build_crawlway(1.02), [4.0, 0.0, 0.0], make_crouching_agent()));
    assert!(!reaches_goal(&build_crawlway(0.995), [4.0, 0.0, 0.0], make_crouching_agent()));
}

#[test]
fn agent_crouches_only_where_it_cannot_stand() {
    for (height, action) in [(1.5, WaypointAction::Crouch), (1.82, WaypointAction::Walk)] {
        let scene =
            Scene { agents: vec![make_crouching_agent()], ..make_scene_with_goal([4.0, 0.0, 0.0], Expect::Reachable) };
        assert_eq!(
            list_route_actions(&explore_blocks(&build_crawlway(height), scene)),
            [WaypointAction::Start, action]
        );
    }
}

#[test]
fn target_above_a_crawlway_roof_is_not_reached() {
    let mut blocks = build_room();
    blocks.add_box("shelf", [-1.0, 1.0], [1.1, 1.2], [-1.0, 1.0]);
    assert!(!reaches_goal(&blocks, [0.0, 1.5, 0.0], make_crouching_agent()));
    assert!(reaches_goal(&blocks, [3.0, 1.5, 0.0], make_crouching_agent()));
}

/// Builds the room with a 3 m deep pool from x = -2 to 2 that spans its full width.
fn build_pool() -> Blocks {
    let mut blocks = build_room_with_holes(&[([-2.0, 2.0], [-5.0, 5.0])]);
    blocks.add_pit("pool", [-2.0, 2.0], 3.0, [-5.0, 5.0]);
    blocks
}

fn make_water_scene(surface_height: f64, goal: [f64; 3]) -> Scene {
    let volumes = vec![make_volume("water", VolumeKind::Water, [-2.0, -3.0, -5.0], [2.0, surface_height, 5.0])];
    Scene { volumes, ..make_scene_with_goal(goal, Expect::Either) }
}

#[test]
fn swimmer_leaves_a_pool_whose_bank_is_within_step_height() {
    let report = explore_blocks(&build_pool(), make_water_scene(-0.38, [4.0, 0.0, 0.0]));
    assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (true, vec![]));
    assert!(list_route_actions(&report).contains(&WaypointAction::Swim));
}

#[test]
fn pool_whose_bank_is_above_step_height_is_a_trap() {
    let report = explore_blocks(&build_pool(), make_water_scene(-0.45, [4.0, 0.0, 0.0]));
    assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (false, vec![Kind::Trap]));
}

#[test]
fn pool_is_a_trap_for_an_agent_that_cannot_swim() {
    let agents = vec![AgentSettings { swims: Some(false), ..AgentSettings::default() }];
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            &build_pool(),
            Scene { agents, ..make_water_scene(-0.1, [4.0, 0.0, 0.0]) }
        )),
        [Kind::Trap]
    );
}

#[test]
fn swimmer_reaches_a_target_in_open_water() {
    assert!(explore_blocks(&build_pool(), make_water_scene(-0.1, [0.3, -0.9, 1.0])).targets[0].reached);
}

#[test]
fn swimmer_ascends_a_shaft() {
    let mut blocks = build_pool();
    blocks.add_box("divider", [-0.5, -0.3], [-1.0, 6.0], [-5.0, 5.0]).add_box(
        "lid",
        [-0.3, 2.0],
        [-0.2, 0.0],
        [-5.0, 1.13],
    );
    blocks.add_box("lid", [-0.3, 2.0], [-0.2, 0.0], [1.93, 5.0]).add_box("lid", [-0.3, 1.2], [-0.2, 0.0], [1.13, 1.93]);
    let report = explore_blocks(&blocks, make_water_scene(-0.1, [4.0, 0.0, 0.0]));
    assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (true, vec![]));
}

fn build_bottomless_pool() -> Blocks {
    let mut blocks = build_room_with_holes(&[([-2.0, 2.0], [-5.0, 5.0])]);
    blocks.add_walls("pool", [-2.0, 2.0], [-9.0, -0.2], [-5.0, 5.0]);
    blocks
}

#[test]
fn swimmer_crosses_bottomless_water() {
    let report = explore_blocks(&build_bottomless_pool(), make_water_scene(-0.3, [4.0, 0.0, 0.0]));
    assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (true, vec![]));
}

#[test]
fn bottomless_water_with_high_banks_is_a_trap() {
    let report = explore_blocks(&build_bottomless_pool(), make_water_scene(-1.0, [4.0, 0.0, 0.0]));
    assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (false, vec![Kind::Trap]));
}

#[test]
fn water_prevents_fall_damage() {
    let agents = vec![AgentSettings { max_fall: Some(2.0), ..AgentSettings::default() }];
    assert!(
        explore_blocks(&build_pool(), Scene { agents, ..make_water_scene(-1.0, [0.0, -3.0, 0.0]) }).targets[0].reached
    );
}

fn make_link(kind: LinkKind, from: LinkEntry, to: [f64; 3], both_ways: bool) -> Link {
    Link { name: "way".into(), kind, from, to: LevelPoint(to), both_ways }
}

fn make_box_place(min: [f64; 3], max: [f64; 3]) -> LinkEntry {
    LinkEntry::Box { min: LevelPoint(min), max: LevelPoint(max) }
}

fn make_link_scene(link: Link, goal: [f64; 3]) -> Scene {
    Scene { links: vec![link], ..make_scene_with_goal(goal, Expect::Either) }
}

#[test]
fn link_into_a_sealed_room_is_a_trap_unless_bidirectional() {
    for from in [LinkEntry::Point(LevelPoint([-2.0, 0.0, 0.0])), make_box_place([-3.0, 0.0, -1.0], [-2.0, 2.0, 1.0])] {
        for (both_ways, expected) in [(true, vec![]), (false, vec![Kind::Trap])] {
            let scene = make_link_scene(
                make_link(LinkKind::Teleporter, from.clone(), [2.0, 1.0, 0.0], both_ways),
                [4.0, 0.0, 0.0],
            );
            let report = explore_blocks(&build_two_rooms(0.0), scene);
            assert_eq!(warning_and_error_kinds(&report), expected);
            assert_eq!(
                list_route_actions(&report),
                [
                    WaypointAction::Start,
                    WaypointAction::Walk,
                    WaypointAction::Link,
                    WaypointAction::Land,
                    WaypointAction::Walk
                ]
            );
            assert!(
                both_ways
                    || expect_single_finding(&report, Kind::Trap).message.contains("by taking the teleporter \"way\"")
            );
        }
    }
}

#[test]
fn teleporter_blocks_a_doorway_unlike_a_ladder() {
    for (kind, passes) in [(LinkKind::Teleporter, false), (LinkKind::Ladder, true)] {
        let doorway = make_box_place([-0.1, 0.0, -1.0], [0.1, 3.0, 1.0]);
        let report = explore_blocks(
            &build_two_rooms(1.0),
            make_link_scene(make_link(kind, doorway, [-3.0, 0.0, 3.0], false), [4.0, 0.0, 0.0]),
        );
        assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (passes, vec![]));
    }
}

#[test]
fn teleporter_intercepts_a_fall() {
    let teleporter =
        make_link(LinkKind::Teleporter, make_box_place([-1.0, -9.0, -1.0], [3.0, -8.0, 3.0]), [-3.0, 0.0, 0.0], false);
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            &build_room_with_holes(&[([0.0, 2.0], [0.0, 2.0])]),
            make_link_scene(teleporter, [4.0, 0.0, 0.0])
        )),
        []
    );
}

#[test]
fn jump_reaches_a_raised_ladder() {
    let mut blocks = build_room();
    blocks.add_box("deck", [0.0, 5.0], [3.8, 4.0], [-5.0, 5.0]);
    for (jump, reached) in [(0.8, true), (0.6, false)] {
        let ladder =
            make_link(LinkKind::Ladder, make_box_place([-1.0, 2.5, 0.0], [-0.5, 4.0, 0.5]), [1.0, 4.0, 0.0], false);
        let agents = vec![AgentSettings { jump: Some(jump), ..AgentSettings::default() }];
        assert_eq!(
            explore_blocks(&blocks, Scene { agents, ..make_link_scene(ladder, [4.0, 4.0, 0.0]) }).targets[0].reached,
            reached
        );
    }
}

fn make_pad() -> Link {
    make_link(LinkKind::Pad, make_box_place([-3.5, 0.0, -0.5], [-2.5, 0.3, 0.5]), [0.0, 3.0, 0.0], false)
}

fn build_room_with_deck() -> Blocks {
    let mut blocks = build_room();
    blocks.add_box("deck", [1.0, 5.0], [0.0, 2.0], [-5.0, 5.0]);
    blocks
}

#[test]
fn pad_launches_along_a_ballistic_arc() {
    let report = explore_blocks(&build_room_with_deck(), make_link_scene(make_pad(), [4.0, 2.0, 0.0]));
    let route_report = &report.targets[0].route;
    let landing =
        route_report.route[route_report.moves.iter().position(|&action| action == WaypointAction::Throw).unwrap() + 1];
    // The agent travels 3 m horizontally while rising 3 m, and then falls 1 m from the apex at x = 0.
    assert_close(landing.0[0], 3.0 * (1.0_f64 / 3.0).sqrt(), 0.02);
}

#[test]
fn obstacle_blocks_a_pad_launch() {
    let mut blocks = build_room_with_deck();
    blocks.add_box("beam", [-1.0, 0.0], [3.0, 6.0], [-5.0, 5.0]);
    assert!(!explore_blocks(&blocks, make_link_scene(make_pad(), [4.0, 2.0, 0.0])).targets[0].reached);
}

#[test]
fn link_that_ends_in_a_wall_is_reported() {
    let scene = make_link_scene(
        make_link(LinkKind::Lift, LinkEntry::Point(LevelPoint([-2.0, 0.0, 0.0])), [0.0, 0.0, 3.0], false),
        [4.0, 0.0, 0.0],
    );
    assert_contains(
        &expect_single_finding(&explore_blocks(&build_two_rooms(1.0), scene), Kind::StartInWall).message,
        "The lift \"way\" puts",
    );
}

#[test]
fn required_ability_is_the_simplest_that_reaches_the_sample() {
    let mut blocks = build_crawlway(1.2);
    blocks.add_box("crate", [-3.0, -2.0], [0.0, 0.8], [2.0, 4.0]).add_box("tower", [3.0, 5.0], [0.0, 4.0], [3.0, 5.0]);
    let agents = vec![AgentSettings { jump: Some(1.0), ..make_crouching_agent() }];
    let ladder = make_link(LinkKind::Ladder, LinkEntry::Point(LevelPoint([2.5, 0.0, 4.0])), [4.0, 4.0, 4.0], true);
    let run = run_level(build_level(&blocks), Scene { agents, ..make_link_scene(ladder, [4.0, 0.0, 0.0]) });
    let coverage = &run.coverages[0];
    let required_abilities = compute_required_abilities(
        coverage,
        &Vec::from_iter(coverage.samples.iter().map(|position| position.x.abs() < 1.2)),
    );
    let positions = [[-4.0, 0.0, 0.0], [3.0, 0.0, 0.0], [-2.5, -3.0, 0.8], [4.0, -4.0, 4.0]].map(Point::from);
    let actual = positions.map(|position| {
        required_abilities[coverage.locate_point(position, 0.0, 0.1).unwrap().sample as usize].unwrap()
    });
    assert_eq!(actual, [RequiredAbility::Walk, RequiredAbility::Crouch, RequiredAbility::Jump, RequiredAbility::Link]);
}

#[test]
fn ladder_flush_with_a_wall_is_entered_on_contact() {
    let mut blocks = build_room();
    blocks.add_box("deck", [0.0, 5.0], [0.0, 4.0], [-5.0, 5.0]);
    let ladder = make_link(LinkKind::Ladder, make_box_place([-0.1, 0.0, 0.0], [0.0, 4.0, 0.5]), [1.0, 4.0, 0.0], true);
    let report = explore_blocks(&blocks, make_link_scene(ladder, [4.0, 4.0, 0.0]));
    assert_eq!((report.targets[0].reached, warning_and_error_kinds(&report)), (true, vec![]));
}

#[test]
fn bank_height_is_measured_from_the_water_surface() {
    let report = explore_blocks(&build_pool(), make_water_scene(-0.45, [4.0, 0.0, 0.0]));
    assert_contains(
        &expect_single_finding(&report, Kind::Trap).message,
        "is 0.45 m above the water; the step height is 0.4 m.",
    );
}

#[test]
fn new_teleporter_removes_only_the_ground_in_its_box() {
    let teleporter =
        make_link(LinkKind::Teleporter, make_box_place([1.0, 0.0, 1.0], [3.0, 2.0, 3.0]), [-3.0, 0.0, 0.0], false);
    let [old, new] = [make_scene(), make_link_scene(teleporter, [4.0, 0.0, 0.0])]
        .map(|scene| run_level(build_level(&build_room()), scene));
    let diff = crate::Diff::new(&old, &new).unwrap();
    assert_close(diff.report.runs[0].lost_m2, 2.6 * 2.6, 0.05);
    assert!(!diff.fails());
}

#[test]
fn ladder_base_may_lie_on_a_wall_face() {
    let mut blocks = build_room();
    blocks.add_box("deck", [0.0, 5.0], [0.0, 4.0], [-5.0, 5.0]);
    let ladder = make_link(LinkKind::Ladder, LinkEntry::Point(LevelPoint([0.0, 0.0, 0.0])), [1.0, 4.0, 0.0], true);
    let run = run_level(build_level(&blocks), make_link_scene(ladder, [4.0, 4.0, 0.0]));
    assert_eq!((run.report.runs[0].targets[0].reached, warning_and_error_kinds(&run.report.runs[0])), (true, vec![]));
    let ends = run.coverages[0]
        .traversals
        .iter()
        .filter(|traversal| traversal.is_link())
        .map(|traversal| traversal.end_position());
    assert_close(ends.map(|end| end.x).fold(f64::MAX, f64::min), -0.3, 0.01);
}

#[test]
fn unusable_scene_entries_each_get_a_note() {
    let buried_ladder =
        make_link(LinkKind::Ladder, LinkEntry::Point(LevelPoint([0.0, -1.0, 0.0])), [3.0, 0.0, 3.0], false);
    let notes = run_level(build_level(&build_room()), make_link_scene(buried_ladder, [400.0, 0.0, 0.0])).report.notes;
    assert_eq!(notes.len(), 2);
    assert_contains(&notes[0], "\"goal\" at (400, 0, 0) is far outside");
    assert_contains(&notes[1], "No agent takes the ladder \"way\"");
}
