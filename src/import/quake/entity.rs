//! Entities: lists of keys and values, with the brushes that belong to them.

use glam::DVec3;

use super::brush::Brush;
use super::tokenizer::{Tokenizer, parse_number};
use crate::geometry::Aabb3;

/// The values of `angle` that stand for straight up and straight down.
const ANGLE_UP: f64 = -1.0;
const ANGLE_DOWN: f64 = -2.0;

/// One entity of a Quake level, such as the world, a door or an item.
#[derive(Clone, Debug, Default)]
pub struct Entity {
    /// The index in the file, by which editors identify it. The world has index 0.
    pub index: usize,
    /// Lowercase keys with their values, in file order.
    properties: Vec<(String, String)>,
    /// The geometry, which is dropped once it has been converted to triangles.
    pub(super) brushes: Vec<Brush>,
    /// The vertices of each brush, unless the entity is part of the world.
    pub brush_vertices: Vec<Vec<DVec3>>,
}

impl Entity {
    /// Parses a list of entities. `parse_brush` is called after the opening brace of each brush, with its index.
    pub(super) fn parse_list(
        text: &str,
        mut parse_brush: impl FnMut(&mut Tokenizer, usize) -> Result<Brush, String>,
    ) -> Result<Vec<Self>, String> {
        let mut tokenizer = Tokenizer::new(text);
        let mut entities = Vec::new();
        while tokenizer.peek().is_some() {
            tokenizer.expect_token("{")?;
            let mut entity = Self { index: entities.len(), ..Self::default() };
            while !tokenizer.consume_if("}") {
                if tokenizer.peek() == Some("(") {
                    return Err(tokenizer.describe_error("a brush face is outside a brush; check the braces before it"));
                }
                if tokenizer.consume_if("{") {
                    entity.brushes.push(parse_brush(&mut tokenizer, entity.brushes.len())?);
                } else {
                    entity.properties.push((tokenizer.read_string()?.to_lowercase(), tokenizer.read_string()?.into()));
                }
            }
            entities.push(entity);
        }
        Ok(entities)
    }

    /// Parses the entities of a compiled map, which keeps their geometry apart, in numbered models. `read_model`
    /// returns the brushes of a model, given its index and the entity that uses it.
    pub(super) fn parse_compiled_list(
        text: &[u8],
        mut read_model: impl FnMut(usize, &Self) -> Result<Vec<Brush>, String>,
    ) -> Result<Vec<Self>, String> {
        let mut entities = Self::parse_list(&String::from_utf8_lossy(text), |tokenizer, _| {
            Err(tokenizer.describe_error("an entity is not closed"))
        })?;
        for entity in &mut entities {
            let model_index = match entity.get("model").and_then(|model| model.strip_prefix('*')?.parse().ok()) {
                Some(model_index) => model_index,
                None if entity.is_world() => 0,
                None => continue,
            };
            entity.brushes = read_model(model_index, entity)?;
            // Every model but the world's is stored relative to its entity.
            let offset = if model_index > 0 { entity.origin() } else { DVec3::ZERO };
            for vertex in entity.brushes.iter_mut().flat_map(|brush| &mut brush.faces).flatten() {
                *vertex += offset;
            }
        }
        Ok(entities)
    }

    pub(super) fn is_world(&self) -> bool {
        self.index == 0
    }

    /// Returns the value of a lowercase `key`. The last duplicate counts, and an empty value counts as absent.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.properties.iter().rfind(|(own_key, _)| own_key == key)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    /// The `classname`, or an empty string if there is none.
    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }

    /// The class and the index, such as `func_door 12`.
    pub fn name(&self) -> String {
        format!("{} {}", self.class(), self.index)
    }

    /// Returns the value of `key` if it is a number.
    pub fn get_number(&self, key: &str) -> Option<f64> {
        parse_number(self.get(key)?.trim())
    }

    /// Returns the value of `key` if it begins with three numbers.
    pub fn get_vector(&self, key: &str) -> Option<DVec3> {
        let mut components = self.get(key)?.split_whitespace().map(parse_number);
        Some(DVec3::new(components.next()??, components.next()??, components.next()??))
    }

    /// The `origin`, or zero if there is none.
    pub fn origin(&self) -> DVec3 {
        self.get_vector("origin").unwrap_or_default()
    }

    pub(super) fn set_origin(&mut self, origin: DVec3) {
        self.properties.push(("origin".into(), format!("{} {} {}", origin.x, origin.y, origin.z)));
    }

    /// Whether `spawnflags` has a bit of `flag` set.
    pub fn has_flag(&self, flag: u32) -> bool {
        self.get_number("spawnflags").is_some_and(|flags| flags as u32 & flag != 0)
    }

    /// The bounding box of all brushes, which is empty for an entity without any.
    pub fn bounds(&self) -> Aabb3 {
        Aabb3::from_points(self.brush_vertices.iter().flatten().copied())
    }

    /// Yields those of `entities` whose `targetname` equals this entity's `target`, ignoring case.
    pub fn find_targets<'a>(&'a self, entities: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        entities.iter().filter(|other| {
            other
                .get("targetname")
                .zip(self.get("target"))
                .is_some_and(|(name, target)| name.eq_ignore_ascii_case(target))
        })
    }
}

/// Returns the unit direction that an entity's `angles` (pitch, yaw and roll) or `angle` (yaw) gives.
pub fn compute_heading(entity: &Entity) -> DVec3 {
    let angles = entity.get_vector("angles").unwrap_or(DVec3::Y * entity.get_number("angle").unwrap_or(0.0));
    match angles.to_array() {
        [0.0, ANGLE_UP, 0.0] => DVec3::Z,
        [0.0, ANGLE_DOWN, 0.0] => DVec3::NEG_Z,
        [pitch, yaw, _] => {
            let (sin_yaw, cos_yaw) = yaw.to_radians().sin_cos();
            // A positive pitch points down.
            let (sin_elevation, cos_elevation) = (-pitch).to_radians().sin_cos();
            DVec3::new(cos_yaw * cos_elevation, sin_yaw * cos_elevation, sin_elevation)
        }
    }
}
