//! Parquet's mix of repeated and bit-packed numbers, in which it stores codes and nulls.

use crate::data::Rows;

/// Unpacking numbers in order is this many times quicker than picking them out.
const PICKING_COST: usize = 4;
/// As many as other writers put in a packed run.
const PACKED_RUN: usize = 504;

/// Encoded numbers, any of which can be read without those before it.
pub struct Runs {
    bytes: Vec<u8>,
    width: usize,
    runs: Vec<Run>,
}

struct Run {
    /// How many numbers lie before it, and how many with it.
    first: usize,
    end: usize,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Repeated(u32),
    /// From this byte on.
    Packed(usize),
}

impl Runs {
    /// Finds the runs from byte `next` on, until they hold `most` numbers or the bytes end.
    pub fn new(bytes: Vec<u8>, mut next: usize, width: u8, most: usize) -> Option<Runs> {
        let (width, mut runs, mut first) = ((width <= 32).then_some(usize::from(width))?, Vec::new(), 0);
        while first < most
            && let Some((len, form)) = next_run(&bytes, &mut next, width)
        {
            runs.extend((len > 0).then_some(Run { first, end: first + len, form }));
            first += len;
        }
        Some(Runs { bytes, width, runs })
    }

    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, |run| run.end)
    }

    pub fn repeats_only(&self, number: u32) -> bool {
        self.runs.iter().all(|run| run.form == Form::Repeated(number))
    }

    /// The numbers at `places` after the first `skipped`. They must be there, and picked in rising order.
    pub fn numbers(&self, skipped: usize, places: &Rows) -> Vec<u32> {
        match *places {
            Rows::Range(ref range) => self.stretch(skipped + range.start, range.len()),
            Rows::Picked(places @ &[first, .., last]) if PICKING_COST * places.len() > (last - first) as usize => {
                let all = self.stretch(skipped + first as usize, (last - first) as usize + 1);
                places.iter().map(|place| all[(place - first) as usize]).collect()
            }
            Rows::Picked(places) => self.picked(skipped, places),
        }
    }

    fn runs_from(&self, place: usize) -> &[Run] {
        &self.runs[self.runs.partition_point(|run| run.end <= place)..]
    }

    fn stretch(&self, start: usize, len: usize) -> Vec<u32> {
        let mut numbers = vec![0; len];
        for run in self.runs_from(start).iter().take_while(|run| run.first < start + len) {
            let from = run.first.max(start);
            let out = &mut numbers[from - start..len.min(run.end - start)];
            match run.form {
                Form::Repeated(number) => out.fill(number),
                Form::Packed(byte) => unpack(&self.bytes[byte..], self.width, from - run.first, out),
            }
        }
        numbers
    }

    fn picked(&self, skipped: usize, places: &[u32]) -> Vec<u32> {
        let mut runs = self.runs_from(skipped + places.first().map_or(0, |first| *first as usize));
        let number_at = |place: &u32| {
            let place = skipped + *place as usize;
            while runs[0].end <= place {
                runs = &runs[1..];
            }
            match runs[0].form {
                Form::Repeated(number) => number,
                Form::Packed(byte) => bits_at(&self.bytes, 8 * byte + (place - runs[0].first) * self.width, self.width),
            }
        };
        places.iter().map(number_at).collect()
    }
}

/// How many numbers the run at byte `next` has, and in what form. It moves `next` past the run.
fn next_run(bytes: &[u8], next: &mut usize, width: usize) -> Option<(usize, Form)> {
    let mut header = 0;
    for shift in (0..35).step_by(7) {
        let byte = *bytes.get(*next)?;
        *next += 1;
        header |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    let (count, start) = (header >> 1, *next);
    if header & 1 == 0 {
        *next += width.div_ceil(8);
        let number = bytes.get(start..*next)?.iter().rev().fold(0, |number, byte| number << 8 | u32::from(*byte));
        return Some((count, Form::Repeated(number)));
    }
    *next += count * width;
    // Some writers leave out the padding of the last eight.
    let room = (8 * (bytes.len() - start)).checked_div(width).unwrap_or(usize::MAX);
    Some((room.min(8 * count), Form::Packed(start)))
}

#[inline(always)]
fn bits_at(bytes: &[u8], bit: usize, width: usize) -> u32 {
    let rest = &bytes[bit / 8..];
    let word = match rest.first_chunk() {
        Some(eight) => u64::from_le_bytes(*eight),
        None => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    (word >> (bit % 8) & ((1 << width) - 1)) as u32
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
        out[at] = bits_at(bytes, (first + at) * width, width);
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

/// Adds `numbers` of `width` bits to `out`.
pub fn encode(numbers: &[u32], width: usize, out: &mut Vec<u8>) {
    let write_header = |header: usize, out: &mut Vec<u8>| match header {
        ..0x80 => out.push(header as u8),
        _ => out.extend([header as u8 | 0x80, (header >> 7) as u8]),
    };
    for run in numbers.chunks(PACKED_RUN) {
        if run.iter().all(|number| *number == run[0]) {
            write_header(run.len() << 1, out);
            out.extend(&run[0].to_le_bytes()[..width.div_ceil(8)]);
        } else {
            write_header(run.len().div_ceil(8) << 1 | 1, out);
            pack(run, width, out);
        }
    }
}

/// Writing a whole word for each number, and moving on by the bytes that are full, has no branch.
fn pack(numbers: &[u32], width: usize, out: &mut Vec<u8>) {
    let (mut at, end) = (out.len(), out.len() + numbers.len().div_ceil(8) * width);
    out.resize(end + 8, 0);
    let (bytes, mut word, mut bits) = (&mut out[..], 0, 0);
    for number in numbers {
        word |= u64::from(*number) << bits;
        bits += width;
        bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
        (at, word, bits) = (at + bits / 8, word >> (bits & !7), bits % 8);
    }
    out.truncate(end);
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn the_specification_s_example_is_read_and_written() {
        let (numbers, bytes) = (Vec::from_iter(0..8), vec![0b11, 0b1000_1000, 0b1100_0110, 0b1111_1010]);
        let mut written = Vec::new();
        encode(&numbers, 3, &mut written);
        assert_eq!(written, bytes);
        assert_eq!(Runs::new(bytes, 0, 3, 8).unwrap().numbers(0, &Rows::Range(0..8)), numbers);
    }

    #[test]
    fn any_numbers_can_be_picked_out() {
        let mut random = Rng::with_seed(1);
        for width in 1..=32 {
            let mut numbers = Vec::new();
            while numbers.len() < 5000 {
                let times = if random.usize(..200) == 0 { 1100 } else { 1 };
                numbers.resize(numbers.len() + times, random.u32(..) >> (32 - width));
            }
            let mut bytes = vec![0];
            encode(&numbers, width.into(), &mut bytes);
            let (runs, skipped) = (Runs::new(bytes, 1, width, numbers.len()).unwrap(), random.usize(..900));
            let rest = &numbers[skipped..];
            assert_eq!(runs.numbers(skipped, &Rows::Range(3..rest.len())), rest[3..]);
            for one_in in [1, 2, 50, 9000] {
                let places: Vec<u32> = (0..rest.len() as u32).filter(|_| random.usize(..one_in) == 0).collect();
                assert_eq!(runs.numbers(skipped, &Rows::Picked(&places)), Rows::Picked(&places).gather(rest));
            }
        }
    }
}
