//! Volumes and link entries that are convex hulls.

use serde_json::json;

use super::level_files::run_file;
use crate::scene::{AgentSettings, Expect, Link, LinkEntry, LinkKind, Volume, VolumeKind};
use crate::test_support::common::*;
use crate::{Kind, LevelPoint, Scene};

/// A prism between `heights` over a square that is turned by 45°, with its corners `radius` from the origin.
fn make_diamond(radius: f64, heights: [f64; 2]) -> Vec<LevelPoint> {
    let corners = [[radius, 0.0], [0.0, radius], [-radius, 0.0], [0.0, -radius]];
    heights.iter().flat_map(|&y| corners.map(|[x, z]| LevelPoint([x, y, z]))).collect()
}

fn make_scene_with_hull(kind: VolumeKind, hull: Vec<LevelPoint>) -> Scene {
    Scene { volumes: vec![Volume::from_hull("hull".into(), kind, hull)], ..make_scene() }
}

#[test]
fn stop_volume_removes_only_its_own_area() {
    let room_area = explore_blocks(&build_room(), make_scene()).area_m2;
    for kind in [VolumeKind::Deadly, VolumeKind::Exit] {
        let report = explore_blocks(&build_room(), make_scene_with_hull(kind, make_diamond(3.1, [-1.0, 3.0])));
        assert_close(report.area_m2, room_area - 2.0 * 3.1 * 3.1, 0.05);
        assert_eq!(warning_and_error_kinds(&report), []);
    }
}

#[test]
fn teleporter_takes_the_agent_whose_box_touches_the_hull() {
    let room_area = explore_blocks(&build_room(), make_scene()).area_m2;
    let from = LinkEntry::Hull { hull: make_diamond(2.1, [0.0, 3.0]) };
    let link = Link::new("way", LinkKind::Teleporter, from, LevelPoint([4.0, 0.0, 4.0]));
    let run = run_level(build_level(&build_room()), Scene { links: vec![link], ..make_scene() });
    let radius = run.queries(None).unwrap().agent.radius;
    let octagon_area = (2.0 * (2.1 + radius)).powi(2) - 2.0 * 2.1 * 2.1;
    assert_close(run.report.runs[0].area_m2, room_area - octagon_area, 0.05);
    assert!(run.coverages[0].traversals.iter().any(|traversal| traversal.is_link()));
}

#[test]
fn forbidden_hull_is_entered_only_within_reach_of_its_tip() {
    let head_height = 1.8;
    for (tip_height, jump, expected) in [(-0.1, 0.0, true), (0.1, 0.0, false), (0.7, 1.0, true), (1.1, 1.0, false)] {
        let mut hull = make_diamond(2.0, [5.0, 5.5]);
        hull.push(LevelPoint([0.2, head_height + tip_height, 0.2]));
        let agent = AgentSettings { height: Some(head_height), jump: Some(jump), ..AgentSettings::default() };
        let scene = Scene { agents: vec![agent], ..make_scene_with_hull(VolumeKind::Forbidden, hull) };
        let kinds = warning_and_error_kinds(&explore_blocks(&build_room(), scene));
        assert_eq!(kinds.contains(&Kind::Forbidden), expected, "tip {tip_height} above the head, jump {jump}");
    }
}

#[test]
fn water_carries_the_agent_only_inside_its_hull() {
    let mut blocks = build_room();
    blocks.add_box("tower", [3.5, 5.0], [0.0, 3.0], [3.5, 5.0]);
    // Both triangles have the room as their bounding box, and only the first includes the tower's corner.
    for (corner, expected) in [(5.0, true), (-5.0, false)] {
        let triangle = [[5.0, -5.0], [-5.0, 5.0], [corner, corner]];
        let hull = [0.0, 3.0].iter().flat_map(|&y| triangle.map(|[x, z]| LevelPoint([x, y, z]))).collect();
        let targets = vec![make_target("goal", [4.4, 3.0, 4.4], Expect::Either)];
        let scene = Scene { targets, ..make_scene_with_hull(VolumeKind::Water, hull) };
        assert_eq!(explore_blocks(&blocks, scene).targets[0].reached, expected);
    }
}

#[test]
fn invalid_shapes_are_rejected() {
    let flat = json!([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]);
    for (settings, expected) in [
        (json!({"volumes": [{"name": "a", "kind": "water", "hull": flat}]}), "volumes[0].hull: must enclose a volume"),
        (json!({"volumes": [{"name": "a", "kind": "water", "min": [0, 0, 0]}]}), "either both min and max, or hull"),
        (
            json!({"links": [{"name": "a", "from": {"hull": [[0, 0, 0]]}, "to": [0, 0, 0]}]}),
            "links[0].from.hull: must have from 4 to 128 points, but has 1",
        ),
    ] {
        assert_contains(&run_file("a.obj", build_room().to_obj(), settings).err().unwrap(), expected);
    }
}
