//! A matrix with a column for each language, stored so that a loop down the rows handles eight languages at once.

use std::ops::{Index, IndexMut};

pub const LANES: usize = 8;
pub type Lanes<T> = [T; LANES];
/// Eight languages against eight others, which fits in the vector registers.
pub type Tile<T> = [Lanes<T>; LANES];

// A closure that is not inlined is compiled without the wide vectors, so each kernel passes its own through a macro.

/// The value of the closure for each lane.
macro_rules! lanes {
    (|$lane:pat_param| $value:expr) => {
        $crate::grouping::subgroup::grid::by_lane(
            #[inline(always)]
            |$lane| $value,
        )
    };
}

/// Replaces each cell of a tile by the value of `|row, lane, cell|`.
macro_rules! update {
    ($tile:expr, |$($argument:pat_param),*| $value:expr) => {
        $crate::grouping::subgroup::grid::by_cell($tile, #[inline(always)] |$($argument),*| $value)
    };
}

/// Calls `|down, across, tile|`, with the widest vectors, for a square grid's tiles on and below the diagonal.
macro_rules! each_tile {
    ($grid:expr, |$($argument:pat_param),*| $body:expr) => {
        $crate::simd::vectorised(#[inline(always)] || $grid.by_lower_tile(#[inline(always)] |$($argument),*| $body))
    };
}

pub(super) use {each_tile, lanes, update};

#[inline(always)]
pub fn by_lane<T: Copy + Default>(mut value: impl FnMut(usize) -> T) -> Lanes<T> {
    let mut values = [T::default(); LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

/// The rows are unrolled by hand, so that the compiler vectorises over lanes and not over rows.
#[inline(always)]
pub fn by_cell<T: Copy + Default>(tile: &mut Tile<T>, value: impl Fn(usize, usize, T) -> T) {
    macro_rules! rows {
        ($($row:literal)*) => { [$(lanes!(|lane| value($row, lane, tile[$row][lane]))),*] };
    }
    *tile = rows!(0 1 2 3 4 5 6 7);
}

/// Stops the compiler from vectorising a loop whose body is already vectorised, which would need slow gathers.
#[inline(always)]
pub fn turn_by_turn() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}

/// Rows and columns are padded to whole tiles.
#[derive(Clone)]
pub struct Grid<T> {
    rows: usize,
    columns: usize,
    cells: Vec<T>,
    /// Where the first cache line starts in `cells`, so that no vector straddles two.
    start: usize,
}

impl<T: Copy + Default> Grid<T> {
    pub fn new(rows: usize, columns: usize) -> Self {
        let rows = rows.next_multiple_of(LANES);
        let cells = vec![T::default(); rows * columns.next_multiple_of(LANES) + LANES];
        let start = cells.as_ptr().align_offset(size_of::<Lanes<T>>()).min(LANES);
        Self { rows, columns, cells, start }
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn strips(&self) -> usize {
        self.columns.div_ceil(LANES)
    }

    /// Every row of the columns from `strip * LANES` on.
    #[inline(always)]
    pub fn strip(&self, strip: usize) -> &[Lanes<T>] {
        self.cells[self.start + strip * self.rows * LANES..][..self.rows * LANES].as_chunks().0
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, strip: usize) -> &mut [Lanes<T>] {
        self.cells[self.start + strip * self.rows * LANES..][..self.rows * LANES].as_chunks_mut().0
    }

    /// The languages of the strip `down` as rows, against those of the strip `across`.
    #[inline(always)]
    pub fn tile(&self, down: usize, across: usize) -> &Tile<T> {
        &self.strip(across).as_chunks().0[down]
    }

    #[inline(always)]
    pub fn tile_mut(&mut self, down: usize, across: usize) -> &mut Tile<T> {
        &mut self.strip_mut(across).as_chunks_mut().0[down]
    }

    #[inline(always)]
    pub fn by_lower_tile(&mut self, mut each: impl FnMut(usize, usize, &mut Tile<T>)) {
        for across in 0..self.strips() {
            for (down, tile) in self.strip_mut(across).as_chunks_mut().0.iter_mut().enumerate().skip(across) {
                turn_by_turn();
                each(down, across, tile);
            }
        }
    }

    /// A cell of a symmetric grid of which only the lower half is filled.
    pub fn pair(&self, first: usize, second: usize) -> T {
        self[(first.max(second), first.min(second))]
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.cells[self.start + (column / LANES * self.rows + row) * LANES + column % LANES]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.cells[self.start + (column / LANES * self.rows + row) * LANES + column % LANES]
    }
}

/// Every pair of languages once, the higher number first.
pub fn pairs(languages: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..languages).flat_map(|first| (0..first).map(move |second| (first, second)))
}
