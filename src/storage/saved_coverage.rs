//! The saved form of a coverage. Decoding validates every index, because the file may be damaged.
//!
//! Postcard identifies fields and variants by position, so the order of those in this file is part of the format.

use serde::{Deserialize, Serialize};

use super::delta_encoding::{PositionCodec, decode_indices, encode_indices};
use super::stream::Section;
use crate::geometry::tolerance::LENGTH_EPSILON;
use crate::geometry::{Plan, Point};
use crate::graph::{
    BoundarySample, Cell, CellPolygon, Coverage, EdgeKind, Flight, FlightStart, SampleId, Traversal, TraversalEnd,
    TraversalKind,
};
use crate::movement::{Action, Input};
use crate::scene::{Agent, MAX_COORDINATE};

/// Each edge kind is saved as its index in this table.
const EDGE_KINDS: [EdgeKind; 9] = [
    EdgeKind::Portal,
    EdgeKind::Inner,
    EdgeKind::Unconfirmed,
    EdgeKind::Wall,
    EdgeKind::Ledge,
    EdgeKind::Bounds,
    EdgeKind::Deadly,
    EdgeKind::Exit,
    EdgeKind::Link,
];
/// The components of a unit vector are multiplied by this to fit an `i8`.
const DIRECTION_SCALE: f64 = 127.0;

fn encode_edge_kind(kind: EdgeKind) -> u8 {
    EDGE_KINDS.iter().position(|&listed| listed == kind).expect("EDGE_KINDS lists every kind") as u8
}

fn decode_edge_kind(code: u8) -> Option<EdgeKind> {
    EDGE_KINDS.get(usize::from(code)).copied()
}

#[derive(Serialize, Deserialize)]
struct SavedPolygon {
    /// Relative to the previous polygon's cell.
    cell_delta: [i32; 2],
    vertex_count: u32,
    is_open: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedBoundarySample {
    edge_kind: u8,
    outward: [i8; 2],
    contact: Option<(u32, [i64; 3])>,
}

impl SavedBoundarySample {
    fn encode(sample: &BoundarySample, codec: &mut PositionCodec) -> Self {
        Self {
            edge_kind: encode_edge_kind(sample.kind),
            outward: (sample.outward * DIRECTION_SCALE).to_array().map(|component| component as i8),
            contact: sample.contact.map(|(triangle, point)| (triangle, codec.encode(point))),
        }
    }

    fn decode(self, sample: SampleId, codec: &mut PositionCodec, triangle_count: usize) -> Option<BoundarySample> {
        let contact = self.contact.map(|(triangle, point)| (triangle, codec.decode(point)));
        if contact.is_some_and(|(triangle, _)| triangle as usize >= triangle_count) {
            return None;
        }
        let outward = Plan::from(self.outward.map(f64::from)).normalize_or_zero();
        Some(BoundarySample { sample, kind: decode_edge_kind(self.edge_kind)?, outward, contact })
    }
}

#[derive(Serialize, Deserialize)]
enum SavedEnd {
    Ground(SampleId),
    Wedged(SampleId),
    OutOfWorld,
    StopVolume(u8),
    Suspended(SampleId),
    Fatal,
}

#[derive(Serialize, Deserialize)]
struct SavedTraversal {
    source: Option<SampleId>,
    target: [i64; 3],
    path: Vec<[i64; 3]>,
    is_airborne: bool,
    end: SavedEnd,
}

impl SavedTraversal {
    fn encode(traversal: &Traversal, codec: &mut PositionCodec) -> Self {
        Self {
            source: traversal.source,
            target: codec.encode(traversal.target.extend(traversal.path[0].z)),
            path: traversal.path.iter().map(|&point| codec.encode(point)).collect(),
            is_airborne: traversal.is_airborne,
            end: match traversal.end {
                TraversalEnd::Ground(sample) => SavedEnd::Ground(sample),
                TraversalEnd::Wedged(sample) => SavedEnd::Wedged(sample),
                TraversalEnd::OutOfWorld => SavedEnd::OutOfWorld,
                TraversalEnd::Suspended(sample) => SavedEnd::Suspended(sample),
                TraversalEnd::Fatal => SavedEnd::Fatal,
                TraversalEnd::StopVolume(kind) => SavedEnd::StopVolume(encode_edge_kind(kind)),
            },
        }
    }

    /// Decodes the traversal as a drop, because its kind is stored apart from it.
    fn decode(self, codec: &mut PositionCodec, sample_count: usize) -> Option<Traversal> {
        let end = match self.end {
            SavedEnd::Ground(sample) => TraversalEnd::Ground(sample),
            SavedEnd::Wedged(sample) => TraversalEnd::Wedged(sample),
            SavedEnd::OutOfWorld => TraversalEnd::OutOfWorld,
            SavedEnd::Suspended(sample) => TraversalEnd::Suspended(sample),
            SavedEnd::Fatal => TraversalEnd::Fatal,
            SavedEnd::StopVolume(code) => TraversalEnd::StopVolume(decode_edge_kind(code)?),
        };
        let target = codec.decode(self.target).truncate();
        let path: Vec<_> = self.path.into_iter().map(|point| codec.decode(point)).collect();
        let mut samples = self.source.into_iter().chain(end.sample());
        if path.is_empty() || samples.any(|sample| sample as usize >= sample_count) {
            return None;
        }
        Some(Traversal {
            source: self.source,
            kind: TraversalKind::Drop,
            target,
            path,
            is_airborne: self.is_airborne,
            end,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct SavedFlight {
    description: String,
    /// Each input's time, action and velocity.
    inputs: Vec<(f64, Action, [f64; 3])>,
    difficulty: f32,
}

impl SavedFlight {
    fn encode(flight: &Flight) -> Self {
        Self {
            description: flight.description.to_string(),
            inputs: flight.inputs.iter().map(|input| (input.time, input.action, input.velocity.into())).collect(),
            difficulty: flight.difficulty,
        }
    }

    fn decode(self) -> Option<Flight> {
        let inputs: Vec<Input> =
            self.inputs.into_iter().map(|(time, action, velocity)| Input::new(time, action, velocity.into())).collect();
        let is_in_range =
            |input: &Input| input.time.is_finite() && input.velocity.abs().cmple(Point::splat(MAX_COORDINATE)).all();
        (!inputs.is_empty() && inputs.iter().all(is_in_range)).then(|| Flight {
            description: self.description.into(),
            inputs,
            difficulty: self.difficulty,
        })
    }
}

/// `Run`, `Jump` and `Launch` occur only in format 2, where the traversal's target is the flight's aim point.
#[derive(Serialize, Deserialize)]
enum SavedTraversalKind {
    Drop,
    Run,
    Jump { difficulty: f32 },
    Launch { apex_z: f64 },
    Swim(u8),
    Link(u32),
    Flight(SavedFlight),
}

impl SavedTraversalKind {
    fn encode(kind: &TraversalKind) -> Self {
        match kind {
            TraversalKind::Drop => Self::Drop,
            TraversalKind::Flight(flight) => Self::Flight(SavedFlight::encode(flight)),
            &TraversalKind::Swim { segment_count } => Self::Swim(segment_count),
            &TraversalKind::Link(index) => Self::Link(index),
        }
    }

    /// Decodes the kind of a traversal from `start` toward `target`.
    fn decode(self, start: Point, target: Plan, agent: &Agent, link_count: usize) -> Option<TraversalKind> {
        let migrate = |flight_start: FlightStart, aim_z: f64| {
            Flight::from_aim_point(flight_start, target.extend(aim_z) - start, agent.gravity)
        };
        let flight = match self {
            Self::Drop => return Some(TraversalKind::Drop),
            Self::Swim(segment_count) => return Some(TraversalKind::Swim { segment_count }),
            Self::Link(index) => return ((index as usize) < link_count).then_some(TraversalKind::Link(index)),
            Self::Run => migrate(FlightStart::Fall, start.z),
            Self::Jump { difficulty } => Flight { difficulty, ..migrate(FlightStart::Jump, start.z + agent.jump) },
            Self::Launch { apex_z } => migrate(FlightStart::Launch, apex_z),
            Self::Flight(flight) => flight.decode()?,
        };
        Some(TraversalKind::Flight(flight.into()))
    }
}

/// What format 2 adds to a coverage. In format 1 every traversal is a drop, which the default value stands for.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct CoverageExtension {
    traversal_kinds: Vec<SavedTraversalKind>,
    safe_positions: Option<Vec<[f64; 3]>>,
}

impl CoverageExtension {
    pub fn encode(coverage: &Coverage) -> Self {
        let safe_positions = coverage.safe_positions.as_ref();
        Self {
            traversal_kinds: coverage.traversals.iter().map(|one| SavedTraversalKind::encode(&one.kind)).collect(),
            safe_positions: safe_positions.map(|positions| positions.iter().map(|point| point.to_array()).collect()),
        }
    }
}

/// All positions form one delta-encoded sequence, through the samples, the boundary samples and the traversals.
#[derive(Deserialize)]
pub(super) struct SavedCoverage {
    cell_size: f64,
    samples: Vec<[i64; 3]>,
    polygons: Vec<SavedPolygon>,
    polygon_vertices: Vec<i32>,
    edge_kinds: Vec<u8>,
    boundary_sample_ids: Vec<i32>,
    boundary_samples: Vec<SavedBoundarySample>,
    walk_ends: Vec<i32>,
    traversals: Vec<SavedTraversal>,
}

impl SavedCoverage {
    /// The sections that write this type's fields, in order, for `coverage`.
    pub fn create_sections(coverage: &Coverage) -> [Section<'_>; 4] {
        let cell_size = coverage.cell_size;
        [
            Box::new(move |writer| {
                let mut codec = PositionCodec::new(cell_size);
                writer.write_value(&cell_size);
                writer
                    .write_sequence(coverage.samples.len(), coverage.samples.iter().map(|&point| codec.encode(point)));
            }),
            Box::new(move |writer| {
                let mut previous_cell = Cell::ZERO;
                let encode = |polygon: &CellPolygon| SavedPolygon {
                    cell_delta: (polygon.cell - std::mem::replace(&mut previous_cell, polygon.cell)).into(),
                    vertex_count: polygon.vertex_range.len() as u32,
                    is_open: polygon.is_open,
                };
                writer.write_sequence(coverage.polygons.len(), coverage.polygons.iter().map(encode));
            }),
            Box::new(move |writer| {
                writer.write_sequence(coverage.vertex_ids.len(), encode_indices(coverage.vertex_ids.iter().copied()));
                writer.write_sequence(
                    coverage.edge_kinds.len(),
                    coverage.edge_kinds.iter().copied().map(encode_edge_kind),
                );
            }),
            Box::new(move |writer| {
                let mut codec = PositionCodec::resume_after(cell_size, coverage.samples.last().copied());
                let boundary = &coverage.boundary;
                writer.write_sequence(boundary.len(), encode_indices(boundary.iter().map(|one| one.sample)));
                let boundary_samples = boundary.iter().map(|one| SavedBoundarySample::encode(one, &mut codec));
                writer.write_sequence(boundary.len(), boundary_samples);
                let walk_ends = coverage.walks.as_flattened();
                writer.write_sequence(walk_ends.len(), encode_indices(walk_ends.iter().copied()));
                let traversals = coverage.traversals.iter().map(|one| SavedTraversal::encode(one, &mut codec));
                writer.write_sequence(coverage.traversals.len(), traversals);
            }),
        ]
    }

    /// The polygons, if their rings exactly partition `total_vertex_count` vertices.
    fn decode_polygons(saved_polygons: Vec<SavedPolygon>, total_vertex_count: usize) -> Option<Vec<CellPolygon>> {
        let mut polygons = Vec::with_capacity(saved_polygons.len());
        let mut cell = Cell::ZERO;
        let mut ring_start = 0_u32;
        for saved in saved_polygons {
            cell = cell.wrapping_add(saved.cell_delta.into());
            let ring_end = ring_start.checked_add(saved.vertex_count).filter(|&end| end > ring_start)?;
            polygons.push(CellPolygon { cell, vertex_range: ring_start..ring_end, is_open: saved.is_open });
            ring_start = ring_end;
        }
        (ring_start as usize == total_vertex_count).then_some(polygons)
    }

    /// Returns `None` if any index or count is inconsistent.
    pub fn decode(
        self,
        extension: CoverageExtension,
        agent: &Agent,
        triangle_count: usize,
        link_count: usize,
    ) -> Option<Coverage> {
        if !(LENGTH_EPSILON..MAX_COORDINATE).contains(&self.cell_size)
            || self.edge_kinds.len() != self.polygon_vertices.len()
        {
            return None;
        }
        let mut codec = PositionCodec::new(self.cell_size);
        let sample_count = self.samples.len();
        let samples: Vec<Point> = self.samples.into_iter().map(|delta| codec.decode(delta)).collect();

        let boundary_ids = decode_indices(&self.boundary_sample_ids, sample_count)?;
        let boundary = self.boundary_samples.into_iter().zip(boundary_ids);
        let boundary =
            boundary.map(|(saved, id)| saved.decode(id, &mut codec, triangle_count)).collect::<Option<_>>()?;

        let mut kinds = extension.traversal_kinds.into_iter();
        let mut traversals = Vec::with_capacity(self.traversals.len());
        for saved in self.traversals {
            let traversal = saved.decode(&mut codec, sample_count)?;
            let start = traversal.source.map_or(traversal.path[0], |source| samples[source as usize]);
            let kind = kinds.next().unwrap_or(SavedTraversalKind::Drop);
            traversals.push(Traversal { kind: kind.decode(start, traversal.target, agent, link_count)?, ..traversal });
        }
        Some(Coverage {
            cell_size: self.cell_size,
            samples,
            polygons: Self::decode_polygons(self.polygons, self.polygon_vertices.len())?,
            vertex_ids: decode_indices(&self.polygon_vertices, sample_count)?,
            edge_kinds: self.edge_kinds.into_iter().map(decode_edge_kind).collect::<Option<_>>()?,
            boundary,
            walks: decode_indices(&self.walk_ends, sample_count)?.as_chunks().0.to_vec(),
            traversals,
            safe_positions: extension.safe_positions.map(|positions| positions.into_iter().map(Into::into).collect()),
        })
    }
}
