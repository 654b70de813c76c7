//! Filtering, as the Vulkan specification describes it, in full `f32` precision.

use crate::code::Sampling;
use crate::lanes::Bits;
use naga::ImageDimension;
use shaderlens_model::Scalar;
use shaderlens_model::results::TextureLayout;
use shaderlens_model::texel::Texel;
use shaderlens_run::{AddressMode, CompareFunction, SamplerState};

/// What one invocation asks for.
pub struct Lookup {
    pub coordinates: [f32; 3],
    pub layer: i32,
    pub level: f32,
    pub reference: f32,
    pub offset: [i32; 3],
    pub gradients: [[f32; 3]; 2],
}

pub struct Image<'a> {
    bytes: &'a [u8],
    layout: &'a TextureLayout,
    dimension: ImageDimension,
    sampler: SamplerState,
}

/// A point of one mip level, in texels.
struct Point {
    mip: u32,
    position: [f32; 3],
    /// For a cube, the first of its six.
    layer: u32,
    face: usize,
}

/// For each face of a cube: the axis that it faces, that of its u and that of its v, with signs.
const FACES: [[(usize, f32); 3]; 6] = [
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, -1.0), (2, 1.0), (1, -1.0)],
    [(1, 1.0), (0, 1.0), (2, 1.0)],
    [(1, -1.0), (0, 1.0), (2, -1.0)],
    [(2, 1.0), (0, 1.0), (1, -1.0)],
    [(2, -1.0), (0, -1.0), (1, -1.0)],
];

impl<'a> Image<'a> {
    pub fn new(
        bytes: &'a [u8],
        layout: &'a TextureLayout,
        dimension: ImageDimension,
        sampler: Option<SamplerState>,
    ) -> Self {
        let sampler = sampler.unwrap_or(SamplerState {
            linear: false,
            address: AddressMode::Clamp,
            compare: None,
        });
        Self { bytes, layout, dimension, sampler }
    }

    pub fn sample(&self, sampling: &Sampling, lookup: &Lookup) -> Texel {
        let fetch = |point: &Point, at: [i32; 3]| {
            let at = [0, 1, 2].map(|axis| at[axis].saturating_add(lookup.offset[axis]));
            let texel = self.texel(point, at);
            if sampling.compare {
                [self.compare(lookup.reference, f32::from_raw(texel[0])).raw(); 4]
            } else {
                texel
            }
        };
        if let Some(channel) = sampling.gather {
            let point = self.point(sampling, lookup, 0);
            let [x, y, _] = point.position.map(|position| (position - 0.5).floor() as i32);
            let corner = |(right, down)| [x.saturating_add(right), y.saturating_add(down), 0];
            return [(0, 1), (1, 1), (1, 0), (0, 0)]
                .map(|step| fetch(&point, corner(step))[channel]);
        }

        let level = if sampling.gradients { self.level_for(lookup) } else { lookup.level };
        let level = level.max(0.0).min(self.layout.mips.saturating_sub(1) as f32);
        if !self.sampler.linear || self.layout.format.scalar() != Scalar::F32 {
            let point = self.point(sampling, lookup, ((level + 0.5).ceil() - 1.0) as u32);
            let side = self.layout.extent(point.mip)[0] as i32;
            let inside = |at: i32| {
                if self.dimension == ImageDimension::Cube { at.clamp(0, side - 1) } else { at }
            };
            return fetch(&point, point.position.map(|position| inside(position.floor() as i32)));
        }

        let mut sum = [0f32; 4];
        for (mip, mip_weight) in
            [(level as u32, 1.0 - level.fract()), (level as u32 + 1, level.fract())]
        {
            if mip_weight == 0.0 {
                continue;
            }
            let point = self.point(sampling, lookup, mip);
            for corner in 0..1 << self.axes() {
                let (mut at, mut weight) = ([0; 3], mip_weight);
                for (axis, at) in at.iter_mut().enumerate().take(self.axes()) {
                    let (position, step) = (point.position[axis] - 0.5, corner >> axis & 1);
                    let beyond = position - position.floor();
                    *at = (position.floor() as i32).saturating_add(step);
                    weight *= if step == 1 { beyond } else { 1.0 - beyond };
                }
                if weight > 0.0 {
                    sum.iter_mut()
                        .zip(fetch(&point, at))
                        .for_each(|(sum, channel)| *sum += weight * f32::from_raw(channel));
                }
            }
        }
        sum.map(Bits::raw)
    }

    fn axes(&self) -> usize {
        match self.dimension {
            ImageDimension::D1 => 1,
            ImageDimension::D2 | ImageDimension::Cube => 2,
            ImageDimension::D3 => 3,
        }
    }

    fn point(&self, sampling: &Sampling, lookup: &Lookup, mip: u32) -> Point {
        let extent = self.layout.extent(mip);
        let (face, coordinates, faces) = match self.dimension {
            ImageDimension::Cube => {
                let (face, [u, v]) = project(lookup.coordinates);
                (face, [u, v, 0.0], 6)
            }
            _ => (0, lookup.coordinates, 1),
        };
        let position = [0, 1, 2].map(|axis| {
            let (side, position) = (extent[axis] as f32, coordinates[axis] * extent[axis] as f32);
            if sampling.clamp_to_edge { position.max(0.5).min(side - 0.5) } else { position }
        });
        let layer = (lookup.layer.max(0) as u32).min((extent[2] / faces).saturating_sub(1)) * faces;
        Point { mip, position, layer, face }
    }

    fn level_for(&self, lookup: &Lookup) -> f32 {
        let extent = self.layout.extent(0).map(|side| side as f32);
        let length = |gradient: [f32; 3]| {
            let change = match self.dimension {
                ImageDimension::Cube => {
                    let axes = FACES[project(lookup.coordinates).0];
                    let ([major, u, v], [d_major, du, dv]) =
                        (along(axes, lookup.coordinates), along(axes, gradient));
                    [(u, du), (v, dv), (0.0, 0.0)]
                        .map(|(at, step)| (step * major - at * d_major) / (2.0 * major * major))
                }
                _ => gradient,
            };
            (0..self.axes()).map(|axis| (change[axis] * extent[axis]).powi(2)).sum::<f32>()
        };
        (libm::log2(length(lookup.gradients[0]).max(length(lookup.gradients[1])).into()) / 2.0)
            as f32
    }

    fn texel(&self, point: &Point, at: [i32; 3]) -> Texel {
        let extent = self.layout.extent(point.mip);
        if self.dimension == ImageDimension::Cube {
            return self.cube_texel(point, at[0], at[1], extent[0] as i32);
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.address(at[axis], extent[axis]));
        self.read(
            point.mip,
            [x, y, if self.dimension == ImageDimension::D3 { z } else { point.layer }],
        )
    }

    /// Past an edge lies the next face, and past a corner the mean of the three texels there.
    fn cube_texel(&self, point: &Point, x: i32, y: i32, side: i32) -> Texel {
        let (inner_x, inner_y) = (x.clamp(0, side - 1), y.clamp(0, side - 1));
        if x != inner_x && y != inner_y {
            let three = [(inner_x, inner_y), (x, inner_y), (inner_x, y)]
                .map(|(x, y)| self.cube_texel(point, x, y, side));
            let mean = |channel: usize| {
                (three.iter().map(|texel| f32::from_raw(texel[channel])).sum::<f32>() / 3.0).raw()
            };
            return if self.layout.format.scalar() == Scalar::F32 {
                [0, 1, 2, 3].map(mean)
            } else {
                three[0]
            };
        }
        // A point just over the edge, level with the texel's centre, falls in its neighbour.
        let centre =
            |at: i32| ((at as f32 + 0.5) / side as f32 * 2.0 - 1.0).clamp(-1.000_001, 1.000_001);
        let mut direction = [0.0; 3];
        for ((axis, sign), value) in FACES[point.face].into_iter().zip([1.0, centre(x), centre(y)])
        {
            direction[axis] = sign * value;
        }
        let (face, position) = project(direction);
        let [x, y] =
            position.map(|position| ((position * side as f32) as i32).clamp(0, side - 1) as u32);
        self.read(point.mip, [x, y, point.layer + face as u32])
    }

    fn read(&self, mip: u32, at: [u32; 3]) -> Texel {
        self.layout
            .format
            .decode(self.bytes.get(self.layout.texel_offset(mip, at)..).unwrap_or(&[]))
    }

    fn address(&self, at: i32, side: u32) -> u32 {
        let (at, side) = (i64::from(at), i64::from(side));
        (match self.sampler.address {
            _ if (0..side).contains(&at) => at,
            AddressMode::Clamp => at.clamp(0, side - 1),
            AddressMode::Repeat => at.rem_euclid(side),
            AddressMode::Mirror => {
                at.rem_euclid(2 * side).min(2 * side - 1 - at.rem_euclid(2 * side))
            }
        }) as u32
    }

    fn compare(&self, reference: f32, depth: f32) -> f32 {
        f32::from(match self.sampler.compare.unwrap_or(CompareFunction::Less) {
            CompareFunction::Never => false,
            CompareFunction::Less => reference < depth,
            CompareFunction::Equal => reference == depth,
            CompareFunction::LessEqual => reference <= depth,
            CompareFunction::Greater => reference > depth,
            CompareFunction::NotEqual => reference != depth,
            CompareFunction::GreaterEqual => reference >= depth,
            CompareFunction::Always => true,
        })
    }
}

fn along(axes: [(usize, f32); 3], vector: [f32; 3]) -> [f32; 3] {
    axes.map(|(axis, sign)| sign * vector[axis])
}

/// The face that a direction points at, and where on it, from 0 to 1.
fn project(direction: [f32; 3]) -> (usize, [f32; 2]) {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    let [major, u, v] = along(FACES[face], direction);
    (face, [u, v].map(|at| if major > 0.0 { at / major * 0.5 + 0.5 } else { 0.5 }))
}
