//! Compares ladders, pads, teleporters and platforms with their closed-form limits.

use glam::{DAffine3, DVec3};

use crate::collision::Shape;
use crate::geometry::LevelPoint;
use crate::scene::{AgentSettings, Expect, Link, LinkEntry, LinkKind, Scene};
use crate::test_support::common::*;
use crate::{Kind, Run};

const GRAVITY: f64 = 9.81;
const HEADINGS: [f64; 3] = [0.0, 0.6, 2.2];

fn make_box(min: [f64; 3], max: [f64; 3]) -> LinkEntry {
    let pick = |index: usize, axis: usize| if index >> axis & 1 == 0 { min[axis] } else { max[axis] };
    LinkEntry::Hull { hull: (0..8).map(|index| LevelPoint([0, 1, 2].map(|axis| pick(index, axis)))).collect() }
}

/// Explores `blocks` and `link`, turned by `heading`. Every route is replayed.
fn run_with_link(blocks: &Blocks, mut link: Link, agent: AgentSettings, goal: [f64; 3], heading: f64) -> Run {
    let pose = DAffine3::from_rotation_y(heading);
    let entry_points = match &mut link.from {
        LinkEntry::Point(point) => std::slice::from_mut(point),
        LinkEntry::Hull { hull } => hull,
        LinkEntry::Box { .. } => unreachable!("a box cannot be turned"),
    };
    for point in entry_points.iter_mut().chain(&mut link.to).chain(&mut link.via).chain(&mut link.velocity) {
        point.0 = pose.transform_point3(DVec3::from(point.0)).into();
    }
    let scene = Scene { links: vec![link], agents: vec![agent], ..make_scene_with_goal(goal, Expect::Either) };
    let (blocks, scene) = transform_level(blocks, scene, pose);
    run_level(build_level(&blocks), scene)
}

fn is_goal_reached(run: &Run) -> bool {
    run.report.runs[0].targets[0].reached
}

/// Builds a hall with a ledge on each side of a pit from x = 0 to `gap`. The far side is `rise` higher.
fn build_chasm(gap: f64, rise: f64) -> Blocks {
    let mut blocks = Blocks::default();
    blocks.add_walls("wall", [-5.0, 22.0], [-13.0, 12.0], [-4.0, 4.0]);
    blocks.add_box("bottom", [-5.0, 22.0], [-13.0, -12.0], [-4.0, 4.0]);
    blocks.add_box("near", [-5.0, 0.0], [-12.0, 0.0], [-4.0, 4.0]);
    blocks.add_box("far", [gap, 22.0], [-12.0, rise], [-4.0, 4.0]);
    blocks
}

#[test]
fn ladder_is_taken_only_if_the_body_fits_through_its_hatch() {
    for heading in HEADINGS {
        for (width, expected) in [(0.62, true), (0.58, false)] {
            let mut blocks = build_room();
            let half_width = width / 2.0;
            for (x, z) in [
                ([-5.0, -half_width], [-5.0, 5.0]),
                ([half_width, 5.0], [-5.0, 5.0]),
                ([-5.0, 5.0], [-5.0, -half_width]),
                ([-5.0, 5.0], [half_width, 5.0]),
            ] {
                blocks.add_box("loft", x, [3.0, 3.2], z);
            }
            let ladder = Link::new(
                "ladder",
                LinkKind::Ladder,
                LinkEntry::Point(LevelPoint([0.0; 3])),
                LevelPoint([1.0, 3.2, 0.0]),
            );
            let run = run_with_link(&blocks, ladder, AgentSettings::default(), [4.0, 3.2, 0.0], heading);
            assert_eq!(is_goal_reached(&run), expected, "{width} at {heading}");
            assert_eq!(run.report.notes.iter().any(|note| note.contains("does not fit along the ladder")), !expected);
        }
    }
}

#[test]
fn teleporter_throws_the_agent_at_its_velocity() {
    let limit = 8.0 * (2.0 * 3.0 / GRAVITY).sqrt() + 1.0;
    for heading in HEADINGS {
        // The capsule catches a ledge between its overhang and its radius from its axis.
        for (gap, expected) in [(limit + 0.15, true), (limit + 0.45, false)] {
            let entry = make_box([-2.0, 0.0, 2.0], [-1.0, 2.0, 3.0]);
            let teleporter = Link {
                velocity: Some(LevelPoint([8.0, 0.0, 0.0])),
                ..Link::new("gate", LinkKind::Teleporter, entry, LevelPoint([1.0, 3.0, 0.0]))
            };
            let run =
                run_with_link(&build_chasm(gap, 0.0), teleporter, AgentSettings::default(), [21.0, 0.0, 0.0], heading);
            assert_eq!(is_goal_reached(&run), expected, "{gap} at {heading}");
        }
    }
}

/// The pad pushes until the feet leave its top, 0.5 m up, and the agent steers onto the ledge from there.
#[test]
fn pad_throws_as_high_as_its_velocity_allows() {
    let limit = 0.5 + 10.0 * 10.0 / (2.0 * GRAVITY);
    for heading in HEADINGS {
        for (rise, expected) in [(limit - 0.05, true), (limit + 0.02, false)] {
            let entry = make_box([-2.0, -1.0, -0.5], [-1.0, 0.5, 0.5]);
            let pad = Link {
                to: None,
                velocity: Some(LevelPoint([0.0, 10.0, 0.0])),
                ..Link::new("pad", LinkKind::Pad, entry, LevelPoint([0.0; 3]))
            };
            let agent = AgentSettings { shape: Some(Shape::Box), speed: Some(5.0), ..AgentSettings::default() };
            let run = run_with_link(&build_chasm(0.5, rise), pad, agent, [21.0, rise, 0.0], heading);
            assert_eq!(is_goal_reached(&run), expected, "{rise} at {heading}");
        }
    }
}

#[test]
fn pad_whose_box_is_sunk_into_the_floor_has_its_apex_at_to() {
    let pad =
        Link::new("pad", LinkKind::Pad, make_box([-2.0, -1.0, -0.5], [-1.0, 0.3, 0.5]), LevelPoint([1.0, 3.0, 0.0]));
    let run = run_with_link(&build_room(), pad, AgentSettings::default(), [0.0; 3], 0.0);
    let apex_z = run.coverages[0].traversals.iter().flat_map(|traversal| &traversal.path).map(|point| point.z);
    assert_close(apex_z.fold(f64::MIN, f64::max), 3.0, 0.001);
}

#[test]
fn steering_does_not_add_the_run_speed_to_a_faster_pad() {
    // The agent leaves the front of the pad, 0.3 m up at most, and flies for about one second.
    let flight_seconds = 5.0 / GRAVITY + (2.0 * (0.3 + 25.0 / (2.0 * GRAVITY)) / GRAVITY).sqrt();
    let limit = -0.7 + 12.0 * flight_seconds + 0.3;
    for (gap, expected) in [(limit - 0.8, true), (limit + 0.05, false)] {
        let entry = make_box([-2.0, 0.0, -0.5], [-1.0, 0.3, 0.5]);
        let pad = Link {
            to: None,
            velocity: Some(LevelPoint([12.0, 5.0, 0.0])),
            ..Link::new("pad", LinkKind::Pad, entry, LevelPoint([0.0; 3]))
        };
        let agent = AgentSettings { shape: Some(Shape::Box), speed: Some(5.0), ..AgentSettings::default() };
        assert_eq!(
            is_goal_reached(&run_with_link(&build_chasm(gap, 0.0), pad, agent, [21.0, 0.0, 0.0], 0.0)),
            expected,
            "{gap}"
        );
    }
}

/// The platform crosses the pit from side to side, so that it touches the two ledges only halfway along its path.
#[test]
fn platform_is_boarded_and_left_between_its_ends() {
    let mut blocks = Blocks::default();
    blocks.add_walls("wall", [-5.0, 9.0], [-13.0, 4.0], [-9.0, 9.0]).add_box(
        "bottom",
        [-5.0, 9.0],
        [-13.0, -12.0],
        [-9.0, 9.0],
    );
    blocks.add_box("near", [-5.0, 0.0], [-12.0, 0.0], [-1.0, 1.0]).add_box("far", [2.0, 9.0], [-12.0, 0.0], [3.0, 4.5]);
    for heading in HEADINGS {
        // A platform that moves one way never returns to the far ledge from the near one.
        for (start_z, both_ways, expected) in [(-7.0, false, true), (7.0, false, false), (7.0, true, true)] {
            let shape = make_box([0.0, -0.3, start_z - 1.0], [2.0, 0.0, start_z + 1.0]);
            let platform =
                Link { both_ways, ..Link::new("ferry", LinkKind::Platform, shape, LevelPoint([1.0, 0.0, -start_z])) };
            let run = run_with_link(&blocks, platform, AgentSettings::default(), [8.0, 0.0, 3.7], heading);
            assert_eq!(is_goal_reached(&run), expected, "from {start_z}, {both_ways}, at {heading}");
        }
    }
}

#[test]
fn lift_serves_a_floor_between_its_ends_unless_a_ceiling_stops_it() {
    for (has_ceiling, expected) in [(false, true), (true, false)] {
        let mut blocks = build_room();
        blocks.add_box("gallery", [1.0, 5.0], [2.8, 3.0], [-5.0, 5.0]).add_box(
            "lift",
            [-1.0, 1.0],
            [0.0, 0.1],
            [-1.0, 1.0],
        );
        if has_ceiling {
            blocks.add_box("ceiling", [-5.0, 1.0], [2.8, 3.0], [-5.0, 5.0]);
        }
        let shape = make_box([-1.0, 0.0, -1.0], [1.0, 0.1, 1.0]);
        let lift =
            Link { both_ways: true, ..Link::new("lift", LinkKind::Platform, shape, LevelPoint([0.0, 5.0, 0.0])) };
        let run = run_with_link(&blocks, lift, AgentSettings::default(), [4.0, 3.0, 0.0], 0.0);
        assert_eq!(is_goal_reached(&run), expected);
        assert!(
            !warning_and_error_kinds(&run.report.runs[0]).contains(&Kind::Trap),
            "{}",
            format_findings(&run.report.runs[0])
        );
    }
}

#[test]
fn agent_jumps_onto_and_off_a_platform() {
    let flight_range = 5.0 * 2.0 * (2.0 / GRAVITY).sqrt();
    // The platform's edge is at x = 10 at the end of its path. The box overhangs it and the far ledge.
    for (gap, expected) in [(10.0 + flight_range + 0.5, true), (10.0 + flight_range + 0.7, false)] {
        let shape = make_box([3.0, -0.3, -1.0], [5.0, 0.0, 1.0]);
        let platform =
            Link { both_ways: true, ..Link::new("ferry", LinkKind::Platform, shape, LevelPoint([9.0, 0.0, 0.0])) };
        let agent = AgentSettings { shape: Some(Shape::Box), jump: Some(1.0), ..AgentSettings::default() };
        assert_eq!(
            is_goal_reached(&run_with_link(&build_chasm(gap, 0.0), platform, agent, [21.0, 0.0, 0.0], 0.0)),
            expected,
            "{gap}"
        );
    }
}

/// Each pad pushes toward the other, so that an agent between them zigzags upward until it is above both.
#[test]
fn facing_pads_pass_the_agent_upward() {
    let make_pad = |side: f64| Link {
        to: None,
        velocity: Some(LevelPoint([-side * 0.5, 6.0, 0.0])),
        ..Link::new(
            format!("pad {side}"),
            LinkKind::Pad,
            make_box([side * 0.81 - 0.5, 0.0, -1.0], [side * 0.81 + 0.5, 1.5, 1.0]),
            LevelPoint([0.0; 3]),
        )
    };
    let agent = AgentSettings { speed: Some(5.0), air_control: Some(3.0), ..AgentSettings::default() };
    let scene = Scene { links: [-1.0, 1.0].map(make_pad).into(), agents: vec![agent], ..make_scene() };
    let report = explore_blocks(&build_room(), scene);
    assert_eq!(warning_and_error_kinds(&report), [], "{}", format_findings(&report));
}
