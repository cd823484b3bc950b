//! `StrictMath`, whose results are the same on every machine, down to the last bit.

/// The natural logarithm of a positive, normal number. Java prescribes fdlibm's method, roundings and all:
/// with `x = 2^k (1 + f)` and `s = f / (2 + f)`, the logarithm of `1 + f` is an odd series in `s`.
pub fn log(x: f64) -> f64 {
    const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
    const LN_2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);
    const SERIES: [u64; 7] = [
        0x3fe5_5555_5555_5593,
        0x3fd9_9999_9997_fa04,
        0x3fd2_4924_9422_9359,
        0x3fcc_71c5_1d8e_78af,
        0x3fc7_4664_96cb_03de,
        0x3fc3_9a09_d078_c69f,
        0x3fc2_f112_df3e_5244,
    ];
    // The mantissa's first 20 bits choose among forms that differ only in how they round.
    let leading = (x.to_bits() >> 32) & 0xf_ffff;
    let is_above_root_of_two = leading >= 0x6_a09c;
    let exponent = (x.to_bits() >> 52) as i32 - 1023 + i32::from(is_above_root_of_two);
    let f = f64::from_bits(x.to_bits().wrapping_sub((exponent as u64) << 52)) - 1.0;
    let (high, low) = (f64::from(exponent) * LN_2_HIGH, f64::from(exponent) * LN_2_LOW);
    if !(1..0xf_fffe).contains(&leading) {
        return high - ((f * f * (0.5 - f * (1.0 / 3.0)) - low) - f);
    }
    let [c1, c2, c3, c4, c5, c6, c7] = SERIES.map(f64::from_bits);
    let s = f / (2.0 + f);
    let z = s * s;
    let w = z * z;
    let rest = z * (c1 + w * (c3 + w * (c5 + w * c7))) + w * (c2 + w * (c4 + w * c6));
    if (0x6_147a..=0x6_b851).contains(&leading) {
        let half_square = 0.5 * f * f;
        high - ((half_square - (s * (half_square + rest) + low)) - f)
    } else {
        high - ((s * (f - rest) - low) - f)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn logarithms_are_javas() {
        let recorded =
            [(0.9999999, -1.0000000494736474e-7), (0.25000001, -1.3862943211198915), (0.71, -0.342490308946776)];
        for (x, logarithm) in recorded {
            assert_eq!(super::log(x), logarithm);
        }
    }
}
