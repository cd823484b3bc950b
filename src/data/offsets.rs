//! Ints as their distances from the least of them, each in as few bytes as the largest needs.

pub struct Offsets<Bytes = Vec<u8>> {
    pub least: i64,
    /// 1, 2, 4 or 8.
    pub width: usize,
    pub bytes: Bytes,
}

impl Offsets {
    pub fn new(values: impl Iterator<Item = i64> + Clone) -> Offsets {
        fn cut<const WIDTH: usize>(offsets: impl Iterator<Item = i64>) -> (usize, Vec<u8>) {
            let low_bytes = |offset: i64| std::array::from_fn(|at| offset.to_le_bytes()[at]);
            (WIDTH, offsets.map(low_bytes).collect::<Vec<[u8; WIDTH]>>().into_flattened())
        }
        let (least, most) = values.clone().fold((i64::MAX, i64::MIN), |(least, most), n| (least.min(n), most.max(n)));
        let offsets = values.map(|n| n.wrapping_sub(least));
        let (width, bytes) = match most.abs_diff(least) {
            0..=0xff => cut::<1>(offsets),
            0x100..=0xffff => cut::<2>(offsets),
            0x1_0000..=0xffff_ffff => cut::<4>(offsets),
            _ => cut::<8>(offsets),
        };
        Offsets { least, width, bytes }
    }
}

impl<Bytes: AsRef<[u8]>> Offsets<Bytes> {
    pub fn values(&self) -> Vec<i64> {
        match self.width {
            1 => self.widen(|bytes| u8::from_le_bytes(bytes).into()),
            2 => self.widen(|bytes| u16::from_le_bytes(bytes).into()),
            4 => self.widen(|bytes| u32::from_le_bytes(bytes).into()),
            _ => self.widen(i64::from_le_bytes),
        }
    }

    pub fn lengths(&self) -> impl Iterator<Item = usize> + use<Bytes> {
        self.values().into_iter().map(|len| len as usize)
    }

    fn widen<const WIDTH: usize>(&self, offset: impl Fn([u8; WIDTH]) -> i64) -> Vec<i64> {
        self.bytes.as_ref().as_chunks().0.iter().map(|bytes| self.least.wrapping_add(offset(*bytes))).collect()
    }
}
