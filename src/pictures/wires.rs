//! Lines on a grid of characters, which join where they meet and pass over where they only cross.

const UP: usize = 1;
const DOWN: usize = 2;
const LEFT: usize = 4;
const RIGHT: usize = 8;
/// A line starts or ends in this cell.
const JOINED: usize = 16;
const GLYPHS: [char; 16] = [' ', '│', '│', '│', '─', '╯', '╮', '┤', '─', '╰', '╭', '├', '─', '┴', '┬', '┼'];

pub struct Wires(Vec<Vec<usize>>);

impl Wires {
    pub fn new(lines: usize, columns: usize) -> Wires {
        Wires(vec![vec![0; columns]; lines])
    }

    pub fn down(&mut self, column: usize, from: usize, to: usize) {
        for line in from..to {
            self.0[line][column] |= DOWN;
            self.0[line + 1][column] |= UP;
        }
        self.0[to][column] |= JOINED;
    }

    pub fn across(&mut self, line: usize, from: usize, to: usize) {
        for column in from.min(to)..from.max(to) {
            self.0[line][column] |= RIGHT;
            self.0[line][column + 1] |= LEFT;
        }
    }

    pub fn glyphs(&self) -> impl Iterator<Item = Vec<char>> {
        let glyph = |cell: &usize| if *cell == UP | DOWN | LEFT | RIGHT { '│' } else { GLYPHS[cell & !JOINED] };
        self.0.iter().map(move |line| line.iter().map(glyph).collect())
    }
}
