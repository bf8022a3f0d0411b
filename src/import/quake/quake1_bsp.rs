//! Reads Quake's compiled maps. They have no brushes, only a BSP tree of the positions that the player's origin can
//! take, which Quake calls a clip hull.

use std::collections::BTreeMap;

use glam::DVec3;

use super::brush::{Brush, Contents};
use super::clip_hull::reconstruct_walls;
use super::entity::Entity;
use super::lumps::{Lump, LumpLayout, Record};
use super::polyhedron::{MAX_COORDINATE, Plane, Polyhedron, build_box_planes};
use crate::geometry::Aabb3;

/// The lump directory follows the version.
const DIRECTORY_OFFSET: usize = 4;

const ENTITIES: LumpLayout = LumpLayout { index: 0, name: "entities", record_bytes: 1 };
const PLANES: LumpLayout = LumpLayout { index: 1, name: "planes", record_bytes: 20 };
const NODES: LumpLayout = LumpLayout { index: 5, name: "nodes", record_bytes: 24 };
const BSP2_NODES: LumpLayout = LumpLayout { record_bytes: 44, ..NODES };
const CLIP_NODES: LumpLayout = LumpLayout { index: 9, name: "clip nodes", record_bytes: 8 };
const BSP2_CLIP_NODES: LumpLayout = LumpLayout { record_bytes: 12, ..CLIP_NODES };
const LEAVES: LumpLayout = LumpLayout { index: 10, name: "leaves", record_bytes: 28 };
const BSP2_LEAVES: LumpLayout = LumpLayout { record_bytes: 44, ..LEAVES };
const MODELS: LumpLayout = LumpLayout { index: 14, name: "models", record_bytes: 64 };

// Byte offsets of the fields that are read, named by record and field.
const MODEL_MIN: usize = 0;
const MODEL_MAX: usize = 12;
const MODEL_POINT_HULL_ROOT: usize = 36;
const MODEL_PLAYER_HULL_ROOT: usize = 40;
const NODE_PLANE: usize = 0;
const NODE_CHILDREN: usize = 4;
const LEAF_CONTENTS: usize = 0;
const LEAF_MIN: usize = 8;
const LEAF_MAX: usize = 14;
const BSP2_LEAF_MAX: usize = 20;

// The contents of a leaf. A negative child of a clip node is such a value, in place of a node index.
const SOLID: i32 = -2;
const WATER: i32 = -3;
const SLIME: i32 = -4;
const LAVA: i32 = -5;

/// The lowest contents value. Large maps use the 16-bit values below it as unsigned node indices.
const MIN_CONTENTS_VALUE: i16 = -15;

/// Upper limits on the depth of a tree and on the average visits per node. Only a tree with a cycle exceeds them.
const MAX_TREE_DEPTH: usize = 1024;
const MAX_VISITS_PER_NODE: usize = 64;

/// The compiler stores a model's bounds this many units too small, and the game expands them again.
const MODEL_BOUNDS_INSET: f64 = 1.0;

/// A model's bounds exclude its clip brushes, so the hull is searched this many units beyond them.
const CLIP_BRUSH_MARGIN: f64 = 1024.0;

struct Lumps<'a> {
    models: Lump<'a>,
    leaves: Lump<'a>,
    nodes: Lump<'a>,
    clip_nodes: Lump<'a>,
    planes: Lump<'a>,
    /// BSP2 has 32-bit fields where the original format has 16-bit ones.
    is_bsp2: bool,
}

pub(super) fn read_entities(file: &[u8]) -> Result<Vec<Entity>, String> {
    let locate = |layout| Lump::locate(file, DIRECTORY_OFFSET, layout);
    let is_bsp2 = file.starts_with(b"BSP2");
    let lumps = Lumps {
        models: locate(MODELS)?,
        leaves: locate(if is_bsp2 { BSP2_LEAVES } else { LEAVES })?,
        nodes: locate(if is_bsp2 { BSP2_NODES } else { NODES })?,
        clip_nodes: locate(if is_bsp2 { BSP2_CLIP_NODES } else { CLIP_NODES })?,
        planes: locate(PLANES)?,
        is_bsp2,
    };
    Entity::parse_compiled_list(locate(ENTITIES)?.bytes, |model_index, entity| lumps.read_model(model_index, entity))
}

impl Lumps<'_> {
    fn read_model(&self, index: usize, entity: &Entity) -> Result<Vec<Brush>, String> {
        let model = self.models.get_record(index)?;
        let stored_bounds = Aabb3 { min: model.read_vector(MODEL_MIN), max: model.read_vector(MODEL_MAX) };
        let bounds = stored_bounds.expanded(DVec3::splat(MODEL_BOUNDS_INSET));
        if !bounds.size().cmplt(DVec3::splat(MAX_COORDINATE)).all() {
            return Err(format!("model {index} has invalid bounds"));
        }
        // The game tests triggers by their bounds alone.
        if entity.class().starts_with("trigger_") {
            return Ok(vec![Brush::from_bounds(Contents::Nothing, &bounds)]);
        }
        let search_bounds = bounds.expanded(DVec3::splat(CLIP_BRUSH_MARGIN));
        let open_leaves = self.collect_open_leaves(model.read_i32(MODEL_PLAYER_HULL_ROOT), &search_bounds)?;
        let walls = reconstruct_walls(&open_leaves, &search_bounds);
        let mut brushes = vec![Brush::from_faces("hull".into(), Contents::Solid, walls)];
        // Only the world, which is model 0, holds liquids.
        if index == 0 && self.nodes.record_count() > 0 {
            brushes.extend(self.read_liquids(model.read_i32(MODEL_POINT_HULL_ROOT))?);
        }
        Ok(brushes)
    }

    /// Returns the liquid leaves under `root`, in the order of the leaves.
    fn read_liquids(&self, root: i32) -> Result<Vec<Brush>, String> {
        let mut liquids = BTreeMap::new();
        let mut visit_count = 0;
        let mut stack = vec![(root, Vec::new())];
        while let Some((reference, planes)) = stack.pop() {
            visit_count += 1;
            if planes.len() > MAX_TREE_DEPTH || visit_count > MAX_VISITS_PER_NODE * self.nodes.record_count() {
                return Err("its node tree has a cycle".into());
            }
            let Ok(node_index) = usize::try_from(reference) else {
                // A negative child is the complement of a leaf index.
                let leaf_index = !reference as usize;
                liquids.extend(
                    self.read_liquid(self.leaves.get_record(leaf_index)?, &planes).map(|brush| (leaf_index, brush)),
                );
                continue;
            };
            let node = self.nodes.get_record(node_index)?;
            let split_plane = self.planes.read_plane(node.read_index(NODE_PLANE))?;
            let children = self.read_children(node, |index| index < self.nodes.record_count());
            for (child, plane) in children.into_iter().zip([split_plane.flipped(), split_plane]) {
                stack.push((child, [&planes[..], &[plane]].concat()));
            }
        }
        Ok(liquids.into_values().collect())
    }

    /// Returns the shape of `leaf`, which is behind all `planes`, if it is a liquid.
    fn read_liquid(&self, leaf: Record, planes: &[Plane]) -> Option<Brush> {
        let contents = match leaf.read_i32(LEAF_CONTENTS) {
            WATER => Contents::Water,
            SLIME => Contents::Slime,
            LAVA => Contents::Lava,
            _ => return None,
        };
        let bounds = if self.is_bsp2 {
            Aabb3 { min: leaf.read_vector(LEAF_MIN), max: leaf.read_vector(BSP2_LEAF_MAX) }
        } else {
            Aabb3 { min: leaf.read_i16_vector(LEAF_MIN), max: leaf.read_i16_vector(LEAF_MAX) }
        };
        Some(Brush::from_planes("box".into(), contents, &[&build_box_planes(&bounds), planes].concat()))
    }

    /// Returns the front child and the back child of a node. `is_node_index` tells which unsigned 16-bit values are
    /// node indices; the others are negative.
    fn read_children(&self, node: Record, is_node_index: impl Fn(usize) -> bool) -> [i32; 2] {
        [0, 1].map(|side| {
            if self.is_bsp2 {
                return node.read_i32(NODE_CHILDREN + side * size_of::<i32>());
            }
            let child = node.read_i16(NODE_CHILDREN + side * size_of::<i16>());
            let unsigned = child as u16;
            i32::from(unsigned) - if is_node_index(unsigned.into()) { 0 } else { 1 << u16::BITS }
        })
    }

    /// Returns the bounding planes of each leaf under `root` that is not solid, clipped to `bounds`.
    fn collect_open_leaves(&self, root: i32, bounds: &Aabb3) -> Result<Vec<Vec<Plane>>, String> {
        let mut leaves = Vec::new();
        let mut visit_count = 0;
        let mut stack = vec![(root, build_box_planes(bounds), 0)];
        while let Some((reference, planes, depth)) = stack.pop() {
            visit_count += 1;
            if depth > MAX_TREE_DEPTH || visit_count > MAX_VISITS_PER_NODE * (self.clip_nodes.record_count() + 1) {
                return Err("its clip node tree has a cycle".into());
            }
            let Ok(node_index) = usize::try_from(reference) else {
                if reference != SOLID {
                    leaves.push(planes);
                }
                continue;
            };
            let node = self.clip_nodes.get_record(node_index)?;
            let split_plane = self.planes.read_plane(node.read_index(NODE_PLANE))?;
            let children = self.read_children(node, |index| index < usize::from(MIN_CONTENTS_VALUE as u16));
            for (child, plane) in children.into_iter().zip([split_plane.flipped(), split_plane]) {
                if child == SOLID {
                    continue;
                }
                // Keeping only the planes that have a face stops the list from growing with the depth.
                let region = Polyhedron::new(&[&planes[..], &[plane]].concat());
                if region.has_volume() {
                    stack.push((child, region.sides.iter().map(|side| side.plane).collect(), depth + 1));
                }
            }
        }
        Ok(leaves)
    }
}
