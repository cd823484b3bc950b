//! Parquet's mix of repeated and bit-packed numbers, in which it stores codes and nulls.

/// A place in some encoded bytes. Each step gives nothing if they end early.
pub struct Runs {
    width: usize,
    /// Where the next run's header is.
    next: usize,
    run: Run,
    left: usize,
}

enum Run {
    Repeated(u32),
    /// Where its bits start, and how many of its numbers have been read.
    Packed {
        start: usize,
        done: usize,
    },
}

impl Runs {
    pub fn new(start: usize, width: u8) -> Option<Runs> {
        (width <= 32).then_some(Runs { width: width.into(), next: start, run: Run::Repeated(0), left: 0 })
    }

    fn start_run(&mut self, bytes: &[u8]) -> Option<()> {
        let mut header = 0;
        for shift in (0..35).step_by(7) {
            let byte = *bytes.get(self.next)?;
            self.next += 1;
            header |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        let count = header >> 1;
        if header & 1 == 1 {
            self.run = Run::Packed { start: self.next, done: 0 };
            self.left = 8 * count;
            // Some writers leave out the padding of the last eight.
            if let Some(room) = (8 * (bytes.len() - self.next)).checked_div(self.width) {
                self.left = self.left.min(room);
            }
            self.next += count * self.width;
        } else {
            let value = bytes.get(self.next..self.next + self.width.div_ceil(8))?;
            self.run = Run::Repeated(value.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte)));
            self.left = count;
            self.next += value.len();
        }
        Some(())
    }

    /// Passes over `count` numbers if they are all `wanted` and in one run, and says whether they were.
    pub fn skip_repeats(&mut self, bytes: &[u8], wanted: u32, count: usize) -> Option<bool> {
        if self.left == 0 {
            self.start_run(bytes)?;
        }
        let is_repeated = matches!(self.run, Run::Repeated(value) if value == wanted) && self.left >= count;
        if is_repeated {
            self.left -= count;
        }
        Some(is_repeated)
    }

    pub fn skip(&mut self, bytes: &[u8], count: usize) -> Option<()> {
        self.each_run(bytes, count, |_, _, _| {})
    }

    pub fn read(&mut self, bytes: &[u8], count: usize) -> Option<Vec<u32>> {
        let mut numbers = vec![0; count];
        let width = self.width;
        self.each_run(bytes, count, |run, at, len| match *run {
            Run::Repeated(value) => numbers[at..at + len].fill(value),
            Run::Packed { start, done } => unpack(&bytes[start..], width, done, &mut numbers[at..at + len]),
        })?;
        Some(numbers)
    }

    /// Shows `visit` each run that the next `count` numbers lie in, with where and how many they are.
    fn each_run(&mut self, bytes: &[u8], count: usize, mut visit: impl FnMut(&Run, usize, usize)) -> Option<()> {
        let mut at = 0;
        while at < count {
            if self.left == 0 {
                self.start_run(bytes)?;
            }
            let len = self.left.min(count - at);
            visit(&self.run, at, len);
            if let Run::Packed { done, .. } = &mut self.run {
                *done += len;
            }
            self.left -= len;
            at += len;
        }
        Some(())
    }
}

/// Fills `out` with the packed numbers from number `first` on.
fn unpack(bytes: &[u8], width: usize, first: usize, out: &mut [u32]) {
    let head = (first.next_multiple_of(8) - first).min(out.len());
    let eights = &bytes[((first + head) / 8 * width).min(bytes.len())..];
    // With a constant width, the shifts are constants too.
    macro_rules! by_width {
        ($($width:literal)*) => {
            match width {
                $($width => unpack_eights::<$width>(eights, &mut out[head..]),)*
                _ => 0,
            }
        };
    }
    let done = by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);
    for at in (0..head).chain(head + done..out.len()) {
        let bit = (first + at) * width;
        let word = bytes[bit / 8..].iter().take(5).rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        out[at] = (word >> (bit % 8) & ((1 << width) - 1)) as u32;
    }
}

/// Says how many it did: it stops short of the end of either slice.
fn unpack_eights<const WIDTH: usize>(bytes: &[u8], out: &mut [u32]) -> usize {
    let mut done = 0;
    for (index, eight) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let Some(packed) = bytes.get(index * WIDTH..index * WIDTH + WIDTH + 4) else { break };
        *eight = std::array::from_fn(|at| {
            let word = u32::from_le_bytes(*packed[at * WIDTH / 8..].first_chunk().expect("four bytes follow"));
            word >> (at * WIDTH % 8) & ((1 << WIDTH) - 1)
        });
        done += 8;
    }
    done
}
