//! Releases of libm differ in their last bits, so Cargo.toml allows only one. A release that fails
//! this test changes the results of games.

use ordain_builtins::random;
use xxhash_rust::xxh3::Xxh3;

#[test]
fn functions_give_the_bits_that_they_always_have() {
    let mut digest = Xxh3::new();
    for index in 0..20_000 {
        let [x, y] = [0, 1].map(|stream| 40.0 * random::unit(random::nth(stream, index)));
        let unary = [
            libm::cbrt,
            libm::cos,
            libm::exp,
            libm::exp10,
            libm::log,
            libm::log10,
            libm::sin,
            libm::tan,
        ];
        let binary = [libm::atan2, libm::fmod, libm::hypot, libm::pow];
        for result in unary.iter().map(|f| f(x)).chain(binary.iter().map(|f| f(x, y))) {
            digest.update(&result.to_le_bytes());
        }
    }
    assert_eq!(digest.digest(), 2_490_473_353_623_292_798);
}
