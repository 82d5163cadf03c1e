//! Functions that give the same bits in every JavaScript engine.

use wasm_bindgen::prelude::*;

macro_rules! export {
    ($($export:ident => $name:ident($($argument:ident),+);)+) => {$(
        #[wasm_bindgen]
        pub fn $export($($argument: f64),+) -> f64 {
            libm::$name($($argument),+)
        }
    )+};
}

// An export with a C function's name would clash with that function.
export! {
    math_sin => sin(x);
    math_cos => cos(x);
    math_tan => tan(x);
    math_asin => asin(x);
    math_acos => acos(x);
    math_atan => atan(x);
    math_atan2 => atan2(y, x);
    math_tanh => tanh(x);
    math_exp => exp(x);
    math_log => log(x);
    math_pow => pow(x, y);
    math_cbrt => cbrt(x);
    math_hypot => hypot(x, y);
}
