//! Findings that share a cause.

use std::collections::BTreeSet;

use crate::level::{Level, Role};
use crate::results::{AgentReport, FindingGroup};
use crate::test_support::common::*;
use crate::{Kind, Run, Severity};

/// Lists the groups of the findings of `kind`, ordered by the minimum x of their boxes.
fn list_groups(report: &AgentReport, kind: Kind) -> Vec<String> {
    let mut findings: Vec<_> = report.findings.iter().filter(|finding| finding.kind == kind).collect();
    findings.sort_by(|a, b| a.min.0[0].total_cmp(&b.min.0[0]));
    findings.iter().map(|finding| finding.group.clone()).collect()
}

/// Asserts which of `groups` are equal. `expected` has, for each, the index of the first that equals it.
#[track_caller]
fn assert_partition(groups: &[String], expected: &[usize]) {
    let first_indices = groups.iter().map(|group| groups.iter().position(|other| other == group).unwrap());
    assert_eq!(first_indices.collect::<Vec<_>>(), expected, "{groups:?}");
}

/// Builds a walled hall from x = -5 to 45.
fn build_hall(holes: &[([f64; 2], [f64; 2])]) -> Blocks {
    let mut blocks = Blocks::default();
    blocks.add_floor([-5.0, 45.0], [-5.0, 5.0], holes).add_walls("wall", [-5.0, 45.0], [-0.2, 6.0], [-5.0, 5.0]);
    blocks
}

fn explore_with_colliders(colliders: Blocks) -> AgentReport {
    let level = Level::new(&[(build_hall(&[]).0, Role::Both), (colliders.0, Role::Collision)], &Y_UP_METERS);
    run_level(level, make_scene()).report.runs.remove(0)
}

#[test]
fn instances_of_one_mesh_share_a_group_in_every_build() {
    let mut colliders = Blocks::default();
    colliders.add_box("tree.001", [0.0, 1.0], [0.0, 2.0], [0.0, 2.0]);
    let old_groups = list_groups(&explore_with_colliders(colliders.clone()), Kind::InvisibleWall);
    // A rotated and scaled copy, another shape with the same name, and the same shape with another name.
    colliders.add_box("tree.002", [5.0, 8.0], [0.0, 3.0], [0.0, 1.5]);
    colliders.add_box("tree.003", [12.0, 12.5], [0.0, 5.0], [0.0, 0.5]);
    colliders.add_box("statue", [16.0, 17.0], [0.0, 2.0], [0.0, 2.0]);
    let report = explore_with_colliders(colliders);
    let groups = list_groups(&report, Kind::InvisibleWall);
    assert_partition(&groups, &[0, 0, 2, 3]);
    assert_eq!(old_groups, groups[..1]);
    let ids = BTreeSet::from_iter(report.findings.iter().map(|finding| &finding.id));
    assert_eq!(ids.len(), report.findings.len());
}

#[test]
fn props_in_one_object_share_a_group_unless_it_spans_the_level() {
    for (last_x, expected) in [(15.0, [0, 0, 0]), (40.0, [0, 1, 0])] {
        let mut colliders = Blocks::default();
        colliders.add_box("rocks", [0.0, 1.0], [0.0, 2.0], [-4.0, -3.0]);
        colliders.add_box("rocks", [5.0, 7.0], [0.0, 2.0], [0.0, 1.0]);
        colliders.add_box("rocks", [last_x, last_x + 1.0], [0.0, 2.0], [3.0, 4.0]);
        assert_partition(&list_groups(&explore_with_colliders(colliders), Kind::InvisibleWall), &expected);
    }
}

#[test]
fn traps_in_equal_pits_share_a_group() {
    let holes = [([0.0, 2.0], [-1.0, 1.0]), ([10.0, 12.0], [-1.0, 1.0]), ([20.0, 24.0], [-1.0, 1.0])];
    let mut blocks = build_hall(&holes);
    for (index, &(x, z)) in holes.iter().enumerate() {
        blocks.add_pit(&format!("pit_{index}"), x, 2.0, z);
    }
    assert_partition(&list_groups(&explore_blocks(&blocks, make_scene()), Kind::Trap), &[0, 0, 2]);
}

#[test]
fn slots_of_one_grate_share_a_group_that_a_distant_hole_is_not_in() {
    let slots = [0.0, 2.0, 4.0, 15.0, 30.0, 32.0].map(|x| ([x, x + 1.0], [-1.0, 1.0]));
    let explore_slots = |slots| list_groups(&explore_blocks(&build_hall(slots), make_scene()), Kind::FallOut);
    let groups = explore_slots(&slots);
    assert_partition(&groups, &[0, 0, 0, 3, 4, 4]);
    assert_eq!(explore_slots(&slots[1..3]), groups[1..3]);
}

#[test]
fn rim_of_a_floating_level_is_one_group() {
    // The end walls divide the rim into two open edges that are 8 m apart.
    let mut blocks = Blocks::default();
    blocks.add_floor([-5.0, 15.0], [-4.0, 4.0], &[]);
    blocks.add_box("wall", [-5.2, -5.0], [-0.2, 6.0], [-5.0, 5.0]).add_box(
        "wall",
        [15.0, 15.2],
        [-0.2, 6.0],
        [-5.0, 5.0],
    );
    assert_partition(&list_groups(&explore_blocks(&blocks, make_scene()), Kind::FallOut), &[0, 0]);
}

#[test]
fn small_traps_in_one_large_object_share_a_group() {
    let holes = [([0.0, 2.0], [-1.0, 1.0]), ([10.0, 14.0], [-1.0, 1.0])];
    let mut blocks = build_hall(&holes);
    // Each pit is a part of a mesh that is too long to be a prop.
    blocks.add_walls("quarry", [0.0, 14.0], [-2.0, -0.2], [-1.0, 1.0]);
    blocks.add_box("quarry", [0.0, 14.0], [-2.2, -2.0], [-1.0, 1.0]);
    blocks.add_box("quarry", [2.0, 10.0], [-2.0, -0.2], [-1.0, 1.0]);
    assert_partition(&list_groups(&explore_blocks(&blocks, make_scene()), Kind::Trap), &[0, 0]);
}

#[test]
fn most_severe_member_represents_a_group_and_accepted_members_are_separate() {
    let slots = [-2.0, 0.0, 2.0].map(|x| ([x, x + 1.0], [-1.0, 1.0]));
    let mut findings = explore_blocks(&build_room_with_holes(&slots), make_scene()).findings;
    findings.retain(|finding| finding.kind == Kind::FallOut);
    findings[0].accepted = Some("intended".into());
    findings[1].severity = Severity::Warning;
    let groups = FindingGroup::collect(&findings);
    let actual: Vec<_> = groups.iter().map(|group| (&group.representative.id, group.member_count)).collect();
    assert_eq!(actual, [(&findings[0].id, 1), (&findings[2].id, 2)]);
}

#[test]
fn finding_that_was_saved_without_a_group_is_its_own_group() {
    let run = Run::load("tests/fixtures/format-1.wm").unwrap();
    let findings = &run.report.runs[0].findings;
    assert!(findings.len() >= 4 && findings.iter().all(|finding| finding.group == finding.id));
}
