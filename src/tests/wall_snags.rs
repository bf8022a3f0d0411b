//! Compares wall snags with the depth at which a protrusion stops each shape.

use glam::DAffine3;

use crate::Kind;
use crate::collision::Shape;
use crate::results::{AgentReport, FindingReport};
use crate::scene::{AgentSettings, Expect, Scene};
use crate::test_support::common::*;

fn explore_room(blocks: &Blocks, scene: Scene, shape: Shape, heading: f64) -> AgentReport {
    let agents = vec![AgentSettings { shape: Some(shape), ..AgentSettings::default() }];
    let (blocks, scene) = transform_level(blocks, Scene { agents, ..scene }, DAffine3::from_rotation_y(heading));
    explore_blocks(&blocks, scene)
}

fn list_snags(report: &AgentReport) -> Vec<&FindingReport> {
    report.findings.iter().filter(|finding| finding.kind == Kind::WallSnag).collect()
}

fn build_room_with_trim(x: [f64; 2], depth: f64) -> Blocks {
    let mut blocks = build_room();
    blocks.add_box("trim", x, [0.0, 3.0], [5.0 - depth, 5.0]);
    blocks
}

/// A capsule is stopped if the contact normal is 60° from the wall's, which takes a depth of half its radius.
#[test]
fn protrusion_is_one_snag_if_it_stops_the_shape_and_is_less_deep_than_its_width() {
    let capsule_cases =
        [(0.13, 0), (0.17, 1), (0.58, 1), (0.62, 0)].map(|case| (Shape::Capsule, case, [0.0, 0.7, 2.2]));
    let box_cases = [(0.005, 0), (0.02, 1), (0.58, 1), (0.62, 0)].map(|case| (Shape::Box, case, [0.0; 3]));
    for (shape, (depth, expected_count), headings) in capsule_cases.into_iter().chain(box_cases) {
        for (index, heading) in (0..).zip(headings) {
            let x = 0.37 * f64::from(index);
            let report = explore_room(&build_room_with_trim([x, x + 0.2], depth), make_scene(), shape, heading);
            let snags = list_snags(&report);
            assert_eq!(snags.len(), expected_count, "{shape:?} {depth} {heading}: {}", format_findings(&report));
            assert!(snags.iter().all(|snag| snag.objects == ["trim"]));
        }
    }
}

#[test]
fn snag_reports_its_depth() {
    let report = explore_room(&build_room_with_trim([0.0, 0.2], 0.08), make_scene(), Shape::Box, 0.0);
    assert_contains(&list_snags(&report)[0].message, "\"trim\" stands 0.08 m out from the wall");
}

#[test]
fn pilaster_in_the_corner_of_a_room_is_no_snag() {
    let report = explore_room(&build_room_with_trim([4.7, 5.0], 0.3), make_scene(), Shape::Box, 0.0);
    assert_eq!(list_snags(&report).len(), 0, "{}", format_findings(&report));
}

#[test]
fn snag_on_the_route_to_a_target_ranks_first() {
    for (side, expected) in [(1.0, "trim"), (-1.0, "other")] {
        let mut blocks = build_room_with_trim([0.0, 0.2], 0.08);
        blocks.add_box("other", [0.0, 0.2], [0.0, 3.0], [-5.0, -4.92]);
        let report =
            explore_room(&blocks, make_scene_with_goal([4.5, 0.0, side * 4.5], Expect::Reachable), Shape::Box, 0.0);
        assert_eq!(list_snags(&report)[0].objects, [expected]);
    }
}
