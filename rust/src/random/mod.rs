//! Seeded randomness. Every replicate has its own stream, made from the seed and the replicate's index.

pub struct Stream([u64; 4]);

fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

impl Stream {
    pub fn new(seed: u64, index: u64) -> Self {
        let key = mix(mix(seed) ^ index);
        Self(std::array::from_fn(|word| mix(key.wrapping_add((word as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))))
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        let [a, b, c, d] = self.0;
        self.0 = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17), (d ^ b).rotate_left(45)];
        a.wrapping_add(d).rotate_left(23).wrapping_add(a)
    }

    /// Exactly uniform on `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        loop {
            let product = (self.word() >> 32) * u64::from(bound);
            if product as u32 >= bound || product as u32 >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }

    /// Uniform on [0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn shuffle<T: Copy>(&mut self, items: &mut [T]) {
        for place in 1..items.len() {
            items.swap(place, self.below(place as u32 + 1) as usize);
        }
    }
}
