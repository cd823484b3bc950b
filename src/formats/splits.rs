//! How files are cut into splits, each of which is a partition.

use std::ops::Range;

use super::InputFile;
use crate::diagnostic::Result;

const MAX_SPLIT_BYTES: u64 = 32 << 20;

/// Some bytes of one of the files. The split of a file that cannot be cut is all of it.
pub struct Split {
    pub file: usize,
    pub bytes: Range<u64>,
}

/// Hadoop's rule, for the files that `can_cut` allows. As in Spark, an empty file has no split.
pub fn splits(files: &[InputFile], min_partitions: usize, can_cut: impl Fn(usize) -> bool) -> Vec<Split> {
    let total: u64 = files.iter().map(|file| file.len).sum();
    let size = (total / min_partitions as u64).clamp(1, MAX_SPLIT_BYTES);
    let mut splits = Vec::new();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.len > 0) {
        let mut start = 0;
        while file.is_splittable() && can_cut(index) && (file.len - start) as f64 / size as f64 > 1.1 {
            splits.push(Split { file: index, bytes: start..start + size });
            start += size;
        }
        splits.push(Split { file: index, bytes: start..file.len });
    }
    splits
}

/// The same for a multiple of `min_partitions`, so that no core idles through the last round.
pub fn even_splits(files: &[InputFile], min_partitions: usize, can_cut: impl Fn(usize) -> bool) -> Vec<Split> {
    let needed = files.iter().map(|file| file.len).sum::<u64>().div_ceil(MAX_SPLIT_BYTES).max(1) as usize;
    splits(files, needed.next_multiple_of(min_partitions), can_cut)
}

impl Split {
    /// The bytes of the lines that start in `(start, end]`, and for the first split also at 0.
    pub fn lines(&self, file: &InputFile) -> Result<Range<u64>> {
        let start = if self.bytes.start == 0 { file.text_start() } else { file.next_line(self.bytes.start)? };
        Ok(start..if self.bytes.end == file.len { file.len } else { file.next_line(self.bytes.end)? })
    }
}
