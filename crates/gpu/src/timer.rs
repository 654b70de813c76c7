//! Adds up the time of dispatches by the adapter's timestamps.

use crate::Result;
use crate::device::Gpu;
use wgpu::BufferUsages;

/// Dispatches that may be in flight before the engine waits for them.
pub const BATCH: u32 = 64;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Timer {
    /// `None` where the adapter has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * BATCH,
        };
        gpu.features.contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.guarded(|device| device.create_query_set(&descriptor)),
            resolved: gpu
                .buffer(16 * BATCH as usize, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
        })
    }

    /// For a dispatch, by its place in the batch.
    pub fn writes(&self, index: u32) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        }
    }

    /// Waits for the first `count` dispatches of the batch.
    pub async fn milliseconds(&self, gpu: &Gpu, count: u32) -> Result<f64> {
        let size = 16 * count as usize;
        let copy = |encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer| {
            encoder.resolve_query_set(&self.queries, 0..2 * count, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, staging, 0, size as u64);
        };
        let bytes = gpu.download(size, copy).await?;
        let length = |pair: &[[u8; 8]]| {
            u64::from_le_bytes(pair[1]).saturating_sub(u64::from_le_bytes(pair[0])) as f64
        };
        let ticks: f64 = bytes.as_chunks().0.chunks(2).map(length).sum();
        Ok(ticks * f64::from(gpu.queue.get_timestamp_period()) / 1e6)
    }
}
