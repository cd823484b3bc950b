//! What Scala has in `math`, and the limits of the number types.

use crate::library::lift::lift;
use crate::library::table::{effect, plain, written};
use crate::library::{Effect, Table, Tag};

pub fn add(t: &mut Table) {
    t.add("Double.sqrt: Double", lift!(|x: f64| x.sqrt()))
        .doc("The square root.", "sqrt(16)", "4.0")
        .scala("math.sqrt($0)");
    t.add("Double.pow(exponent: Double): Double", lift!(|x: f64, y: f64| x.powf(y)))
        .doc("A power.", "pow(2, 10)", "1024.0")
        .scala("math.pow($0, $1)");
    t.add("Double.exp: Double", lift!(|x: f64| x.exp())).doc("e to this power.", "exp(0)", "1.0").scala("math.exp($0)");
    t.add("Double.log: Double", lift!(|x: f64| x.ln()))
        .doc("The natural logarithm.", "log(1)", "0.0")
        .scala("math.log($0)");
    t.add("Double.log10: Double", lift!(|x: f64| x.log10()))
        .doc("The logarithm to base 10.", "log10(1000)", "3.0")
        .scala("math.log10($0)");
    t.add("Double.sin: Double", lift!(|x: f64| x.sin()))
        .doc("The sine of an angle in radians.", "sin(0)", "0.0")
        .scala("math.sin($0)");
    t.add("Double.cos: Double", lift!(|x: f64| x.cos()))
        .doc("The cosine of an angle in radians.", "cos(0)", "1.0")
        .scala("math.cos($0)");
    t.add("tan(angle: Double): Double", lift!(|x: f64| x.tan()))
        .doc("More of `math`.", "round(toDegrees(atan2(1, 1)))", "45")
        .scala("math.tan($*)");
    t.add("asin(x: Double): Double", lift!(|x: f64| x.asin())).scala("math.asin($*)");
    t.add("acos(x: Double): Double", lift!(|x: f64| x.acos())).scala("math.acos($*)");
    t.add("atan2(y: Double, x: Double): Double", lift!(|y: f64, x: f64| y.atan2(x))).scala("math.atan2($*)");
    t.add("toRadians(degrees: Double): Double", written("degrees * 0.017453292519943295"));
    t.add("toDegrees(radians: Double): Double", written("radians * 57.29577951308232"));
    t.add("Pi|PI: Double", plain(|_, _| Ok(std::f64::consts::PI.into())))
        .doc("π.", "round(math.Pi, 2)", "3.14")
        .scala("math.Pi");
    t.add("random(): Double", effect(|_, _| Effect::Random))
        .doc("A number from 0 up to 1. A task that runs again draws the same ones.", "random() < 1", "true")
        .tag(Tag::DrawsAFraction);
    t.add(" Long.MaxValue: Long", plain(|_, _| Ok(i64::MAX.into())))
        .doc("The limits of the number types.", "Long.MaxValue", "9223372036854775807")
        .scala("Long.MaxValue");
    t.add(" Long.MinValue: Long", plain(|_, _| Ok(i64::MIN.into()))).scala("Long.MinValue");
    t.add(" Int.MaxValue: Int", plain(|_, _| Ok(i64::from(i32::MAX).into()))).scala("Int.MaxValue.toLong");
    t.add(" Int.MinValue: Int", plain(|_, _| Ok(i64::from(i32::MIN).into()))).scala("Int.MinValue.toLong");
    t.add(" Double.MaxValue: Double", plain(|_, _| Ok(f64::MAX.into()))).scala("Double.MaxValue");
    t.add(" Double.MinValue: Double", plain(|_, _| Ok(f64::MIN.into()))).scala("Double.MinValue");
    t.add(" Double.PositiveInfinity: Double", plain(|_, _| Ok(f64::INFINITY.into()))).scala("Double.PositiveInfinity");
    t.add(" Double.NegativeInfinity: Double", plain(|_, _| Ok(f64::NEG_INFINITY.into())))
        .scala("Double.NegativeInfinity");
    t.add(" Double.NaN: Double", written("0.0 / 0.0"));
    t.add(" Integer.MAX_VALUE: Int", written("Int.MaxValue"));
    t.add(" Integer.MIN_VALUE: Int", written("Int.MinValue"));
    t.add(" Float.MaxValue: Float", plain(|_, _| Ok(f64::from(f32::MAX).into()))).scala("Float.MaxValue");
    t.add(" Float.MinValue: Float", written("-Float.MaxValue"));
}
