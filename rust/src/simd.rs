//! Vector instructions, chosen at run time.

/// Runs `body` compiled for the widest vectors that this processor has.
///
/// Only what is inlined gains: mark the closure and what it calls `#[inline(always)]`.
#[inline]
pub fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(
            enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,avx512vpopcntdq,bmi1,bmi2,popcnt"
        )]
        fn avx512<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
        fn avx2<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        if is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("avx512vpopcntdq") {
            // SAFETY: the features were detected just above.
            return unsafe { avx512(body) };
        }
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
            // SAFETY: the features were detected just above.
            return unsafe { avx2(body) };
        }
    }
    body()
}
