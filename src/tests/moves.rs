//! Compares each move in the air with its closed-form limit, from both sides and at several headings.

use glam::DAffine3;

use crate::Kind;
use crate::collision::Shape;
use crate::results::AgentReport;
use crate::scene::{AgentSettings, Expect, Scene, Severity, VolumeKind};
use crate::test_support::common::*;
use crate::test_support::poses::make_pose;

const GRAVITY: f64 = 9.81;

/// How far below a ledge the feet of a capsule of radius 0.3 can be while it stands on it.
const MAX_LEDGE_SINK: f64 = 0.3 * (1.0 - std::f64::consts::FRAC_1_SQRT_2);

const HEADINGS: [f64; 3] = [0.0, 0.6, 2.2];

fn make_agent(shape: Shape) -> AgentSettings {
    AgentSettings { shape: Some(shape), jump: Some(1.0), speed: Some(5.0), ..AgentSettings::default() }
}

fn explore_at_heading(blocks: &Blocks, scene: Scene, heading: f64) -> AgentReport {
    let (blocks, scene) = transform_level(blocks, scene, DAffine3::from_rotation_y(heading));
    explore_blocks(&blocks, scene)
}

fn make_goal_scene(agent: &AgentSettings, goal: [f64; 3]) -> Scene {
    Scene { agents: vec![agent.clone()], ..make_scene_with_goal(goal, Expect::Either) }
}

/// Asserts that `agent` gets onto a ledge just below `limit`, and not onto one just above it.
#[track_caller]
fn assert_max_ledge_height(agent: &AgentSettings, limit: f64) {
    for (height, expected) in [(limit - 0.02, true), (limit + 0.02, false)] {
        let mut blocks = build_room();
        blocks.add_box("ledge", [0.0, 5.0], [0.0, height], [-5.0, 5.0]);
        blocks.add_walls("upper_wall", [-5.0, 5.0], [6.0, 14.0], [-5.0, 5.0]);
        assert_eq!(reaches_goal(&blocks, [4.5, height + 1.7, 0.0], agent.clone()), expected, "{height} with {agent:?}");
    }
}

/// Builds a hall with a ledge on each side of a pit from x = 0 to `gap`.
fn build_chasm(gap: f64) -> Blocks {
    let mut blocks = Blocks::default();
    blocks.add_walls("wall", [-5.0, 22.0], [-13.0, 9.0], [-2.0, 2.0]);
    blocks.add_box("bottom", [-5.0, 22.0], [-13.0, -12.0], [-2.0, 2.0]);
    blocks.add_box("near", [-5.0, 0.0], [-12.0, 0.0], [-2.0, 2.0]);
    blocks.add_box("far", [gap, 22.0], [-12.0, 0.0], [-2.0, 2.0]);
    blocks
}

/// Builds the room with a V-shaped groove along x, between x = -2 and 2. Its western end has a wall.
fn build_groove(has_open_end: bool) -> Blocks {
    let mut blocks = build_room_with_holes(&[([-2.0, 5.0], [-1.0, 1.0])]);
    for side in [-1.0, 1.0] {
        let top = [[-2.0, -1.7, 0.0], [2.0, -1.7, 0.0], [2.0, 0.0, side], [-2.0, 0.0, side]];
        blocks.add_prism("groove", top.map(Into::into).into(), -2.0);
    }
    blocks.add_box("end", [-2.2, -2.0], [-2.0, 0.0], [-1.0, 1.0]);
    for z in [[-1.2, -1.0], [1.0, 1.2]] {
        blocks.add_box("side", [-2.0, 5.0], [-2.0, 0.0], z);
    }
    if has_open_end {
        blocks.add_ramp("ramp", [2.0, 5.0], -2.0, [-1.7, 0.0], [-1.0, 1.0]);
    } else {
        blocks.add_box("end", [2.0, 5.0], [-2.0, 0.0], [-1.0, 1.0]);
    }
    blocks
}

#[test]
fn each_air_jump_adds_the_jump_height() {
    for (shape, catch_height) in [(Shape::Capsule, MAX_LEDGE_SINK), (Shape::Box, 0.0)] {
        for air_jumps in [1, 2] {
            let agent = AgentSettings { air_jumps: Some(air_jumps), ..make_agent(shape) };
            assert_max_ledge_height(&agent, f64::from(air_jumps + 1) + catch_height);
        }
    }
}

#[test]
fn each_air_jump_adds_the_jump_range() {
    for (air_jumps, heading) in [1, 2, 1].into_iter().zip(HEADINGS) {
        let flight_range = f64::from(air_jumps + 1) * 5.0 * 2.0 * (2.0 / GRAVITY).sqrt();
        let limit = flight_range + 0.6 * (heading.cos().abs() + heading.sin().abs());
        for (gap, expected) in [(limit - 0.04, true), (limit + 0.02, false)] {
            let agent = AgentSettings { air_jumps: Some(air_jumps), ..make_agent(Shape::Box) };
            let report = explore_at_heading(&build_chasm(gap), make_goal_scene(&agent, [21.5, 0.0, 0.0]), heading);
            assert_eq!(report.targets[0].reached, expected, "{gap} at {heading}");
        }
    }
}

#[test]
fn jump_with_less_than_a_tick_to_spare_is_no_way_back() {
    let limit = 5.0 * 2.0 * (2.0 / GRAVITY).sqrt() + 0.6;
    for (margin, is_one_way) in [(0.03, true), (0.12, false)] {
        let report =
            explore_blocks(&build_chasm(limit - margin), make_goal_scene(&make_agent(Shape::Box), [21.5, 0.0, 0.0]));
        assert!(report.targets[0].reached);
        assert_eq!(list_kinds(&report.findings).contains(&Kind::OneWay), is_one_way, "{}", format_findings(&report));
    }
}

#[test]
fn crouch_jump_adds_its_lift() {
    for (shape, catch_height) in [(Shape::Capsule, MAX_LEDGE_SINK), (Shape::Box, 0.0)] {
        let agent = AgentSettings { crouch_height: Some(1.0), crouch_jump: Some(0.45), ..make_agent(shape) };
        assert_max_ledge_height(&agent, 1.45 + catch_height);
    }
}

#[test]
fn mantle_adds_its_height_on_the_ground_and_in_flight() {
    for shape in [Shape::Capsule, Shape::Box] {
        for (jump, air_jumps) in [(0.0, 0), (1.0, 0), (1.0, 1)] {
            let agent =
                AgentSettings { jump: Some(jump), air_jumps: Some(air_jumps), mantle: Some(1.2), ..make_agent(shape) };
            assert_max_ledge_height(&agent, jump * f64::from(air_jumps + 1) + 1.2);
        }
    }
}

#[test]
fn mantle_needs_head_room_on_the_ledge() {
    for (head_room, expected) in [(1.85, true), (1.7, false)] {
        let mut blocks = build_room();
        blocks.add_box("ledge", [0.0, 5.0], [0.0, 2.0], [-5.0, 5.0]);
        blocks.add_box("roof", [0.0, 5.0], [2.0 + head_room, 6.0], [-5.0, 5.0]);
        let agent = AgentSettings { mantle: Some(1.2), ..make_agent(Shape::Capsule) };
        assert_eq!(reaches_goal(&blocks, [4.5, 2.0, 0.0], agent), expected, "{head_room}");
    }
}

/// The agent runs off a thin slab and steers back to a shelf 4 m lower, which ends `setback` short of the slab's edge.
/// It can accelerate inward from when its head has passed the slab.
#[test]
fn air_control_steers_back_under_a_ledge() {
    let free_seconds = (2.0 * 4.0 / GRAVITY).sqrt() - (2.0 * 1.9 / GRAVITY).sqrt();
    for (air_control, heading) in [10.0, 20.0, 10.0].into_iter().zip(HEADINGS) {
        let from_rest = air_control * free_seconds * free_seconds / 2.0;
        // A run out and back passes the slab with speed, but never with more than `speed`.
        let upper_bound = 5.0 * free_seconds + 0.6;
        for (setback, air_control, expected) in
            [(from_rest - 0.1, air_control, true), (upper_bound, air_control, false), (0.4, 0.0, false)]
        {
            let mut blocks = Blocks::default();
            blocks.add_walls("wall", [-5.0, 9.0], [-21.0, 4.0], [-2.0, 2.0]);
            blocks.add_box("bottom", [-5.0, 9.0], [-21.0, -20.0], [-2.0, 2.0]);
            blocks.add_box("slab", [-5.0, 0.0], [-0.1, 0.0], [-2.0, 2.0]);
            blocks.add_box("shelf", [-5.0, -setback], [-4.2, -4.0], [-2.0, 2.0]);
            let agent = AgentSettings { jump: Some(0.0), air_control: Some(air_control), ..make_agent(Shape::Capsule) };
            let report = explore_at_heading(&blocks, make_goal_scene(&agent, [-4.6, -4.0, 0.0]), heading);
            assert_eq!(report.targets[0].reached, expected, "{setback} with {air_control} at {heading}");
        }
    }
}

#[test]
fn air_control_steers_around_the_end_of_a_wall() {
    let mut blocks = Blocks::default();
    blocks.add_walls("wall", [-5.0, 9.0], [-5.0, 6.0], [-3.0, 5.0]).add_box(
        "bottom",
        [-5.0, 9.0],
        [-5.0, -4.0],
        [-3.0, 5.0],
    );
    blocks.add_box("ledge", [-5.0, 0.0], [-4.0, 0.0], [-3.0, 5.0]).add_box(
        "divider",
        [-5.0, 0.4],
        [-4.0, 6.0],
        [1.0, 1.2],
    );
    for (air_control, expected) in [(0.0, false), (10.0, true), (600.0, true)] {
        let agent = AgentSettings { air_control: Some(air_control), ..make_agent(Shape::Capsule) };
        assert_eq!(reaches_goal(&blocks, [-4.0, 0.0, 4.0], agent), expected, "{air_control}");
    }
}

#[test]
fn groove_is_a_trap_unless_air_control_leads_to_an_open_end() {
    for (shape, heading) in [Shape::Capsule, Shape::Box, Shape::Capsule].into_iter().zip(HEADINGS) {
        for (has_open_end, air_control, expected) in [(true, 10.0, false), (true, 0.0, true), (false, 10.0, true)] {
            let agent = AgentSettings { air_control: Some(air_control), jump: Some(0.3), ..make_agent(shape) };
            let report =
                explore_at_heading(&build_groove(has_open_end), Scene { agents: vec![agent], ..make_scene() }, heading);
            assert_eq!(
                warning_and_error_kinds(&report).contains(&Kind::Trap),
                expected,
                "{has_open_end} {air_control}: {}",
                format_findings(&report)
            );
        }
    }
}

/// The groove is beyond a moat of lava, and its rim is in the lava too.
#[test]
fn jump_finds_a_wedge_that_no_walk_enters() {
    let mut blocks = build_room_with_holes(&[([0.0, 5.0], [-5.0, 5.0])]);
    blocks.add_ramp("slope", [3.5, 5.0], -9.0, [-5.0, -2.0], [-5.0, 5.0]).add_ramp(
        "slope",
        [2.0, 3.5],
        -9.0,
        [-2.0, -5.0],
        [-5.0, 5.0],
    );
    blocks.add_walls("shaft", [-5.0, 5.0], [-9.0, -0.2], [-5.0, 5.0]);
    let volumes = vec![make_volume("lava", VolumeKind::Deadly, [-5.0, -9.0, -5.0], [2.4, -1.0, 5.0])];
    let scene = Scene { agents: vec![make_agent(Shape::Capsule)], volumes, ..make_scene() };
    let report = explore_blocks(&blocks, scene);
    assert!(
        report.findings.iter().any(|finding| finding.kind == Kind::Trap && finding.message.contains("wedged")),
        "{}",
        format_findings(&report)
    );
}

#[test]
fn trap_is_a_warning_if_only_a_jump_leads_to_death() {
    for (jump, expected) in [(1.0, Severity::Warning), (0.5, Severity::Error)] {
        let mut blocks = build_room_with_holes(&[([0.0, 3.0], [-2.0, 2.0])]);
        blocks.add_pit("pit", [0.0, 3.0], 6.0, [-2.0, 2.0]);
        let volumes = vec![make_volume("blades", VolumeKind::Deadly, [1.0, -3.4, -2.0], [2.0, -3.0, 2.0])];
        let agent = AgentSettings { jump: Some(jump), ..make_agent(Shape::Capsule) };
        let report = explore_blocks(&blocks, Scene { agents: vec![agent], volumes, ..make_scene() });
        assert_eq!(expect_single_finding(&report, Kind::Trap).severity, expected, "{jump}");
    }
}

/// The stone is lower than a step and smaller than a cell, so no sample need lie on it.
#[test]
fn jump_from_a_stone_depends_on_neither_spacing_nor_grid() {
    let mut blocks = build_room();
    blocks.add_box("stone", [-1.3, -1.25], [0.0, 0.3], [0.2, 0.25]).add_box(
        "ledge",
        [0.0, 5.0],
        [0.0, 1.33],
        [-5.0, 5.0],
    );
    for (index, spacing) in (0..).zip([0.6, 0.5, 0.5, 0.37, 0.25]) {
        let scene = Scene { spacing: Some(spacing), ..make_goal_scene(&make_agent(Shape::Capsule), [4.5, 3.0, 0.0]) };
        let pose = make_pose([0.13, 0.0, 0.21].map(|offset| offset * f64::from(index)), 0.4 * f64::from(index));
        let (blocks, scene) = transform_level(&blocks, scene, pose);
        assert!(explore_blocks(&blocks, scene).targets[0].reached, "{spacing}");
    }
}

#[test]
fn swimmer_climbs_a_bank_up_to_its_water_jump() {
    for (bank_height, expected) in [(0.88, false), (0.94, true)] {
        let mut blocks = build_room_with_holes(&[([0.0, 3.0], [-2.0, 2.0])]);
        blocks.add_pit("pool", [0.0, 3.0], 5.0, [-2.0, 2.0]);
        let volumes = vec![make_volume("water", VolumeKind::Water, [0.0, -5.0, -2.0], [3.0, -bank_height, 2.0])];
        let agent = AgentSettings { shape: Some(Shape::Box), water_jump: Some(0.9), ..AgentSettings::default() };
        let scene = Scene { agents: vec![agent], volumes, ..make_scene() };
        assert_eq!(
            warning_and_error_kinds(&explore_blocks(&blocks, scene)).contains(&Kind::Trap),
            expected,
            "{bank_height}"
        );
    }
}
