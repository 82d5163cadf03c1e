//! Asking the cache for blocks before they are needed.

/// Past this many blocks a scene has outgrown the nearer caches, and the CPU's own prefetching falls behind.
pub(crate) const LARGE: usize = 2048;
/// How many blocks ahead to ask for.
pub(crate) const AHEAD: usize = 3;

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_line(sse2: Sse2, at: *const i8) {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(at)
    }
);

/// Asks for the first `bytes` of a value. Only x86-64 has a stable instruction for it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch<T>(value: Option<&T>, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    if let (Some(value), Some(sse2)) = (value, fearless_simd::Level::baseline().as_sse2()) {
        for line in 0..bytes.div_ceil(64) {
            prefetch_line(sse2, std::ptr::from_ref(value).cast::<i8>().wrapping_add(64 * line));
        }
    }
}
