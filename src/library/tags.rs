//! What the other layers may know of a function. None of them asks for it by name.

use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    // For the checker.
    /// Its lambda is a test, in which what meets a None is unknown, and has not been passed.
    Test,
    /// The same, where the items that are kept are those known to fail it.
    TestToFail,
    /// It needs an order, where other functions of a `K` need only equality.
    Sorts,
    /// What it gives comes from the far end of that order.
    GreatestFirst,
    /// As in Scala, several arguments are one tuple.
    TuplesArguments,
    /// A Char that it gets is text, though a String there is a regex.
    TakesCharAsText,
    /// Spark has it as a method of a SparkContext, or it reads files as those do.
    OnContext,
    IsInfix,
    /// Without its second list, it takes the zero of its type argument.
    FillsWithZeros,

    // For the evaluators and the planner.
    Computes(Operation),
    Sweep(Sweep),
    LooksUp(LookUp),
    Merges(Merge),
    NeverFails,
    /// Its first argument may be a range that is not written out.
    TakesRange,
    /// It only counts the items of its receiver, or shows them to its lambda.
    VisitsItems,
    /// Some of those items also are, or are in, its result.
    HandsOnItems,
    ReadsClock,
    /// Its one argument is evaluated on demand, and an error in that is a result.
    Catches,
    /// Its error holds the user's own words, and no help.
    QuotesUser,

    // Functions that some layer knows one by one.
    Identity,
    Swaps,
    IsDefined,
    Get,
    Size,
    Foreach,
    Aggregates(Aggregate),
    AddsToCounter,
    /// A list or a map of its arguments.
    MakesOfArguments,
    MakesRange,
    ToText,
    Interpolates,
    Prints,
    Exits,
    ToStandardError,
    DrawsAFraction,
    ParsesJson,
}

/// What a fold can do on numbers without boxing them.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Least,
    Greatest,
    Absolute,
    ToDouble,
    Not,
    Compare(Outcomes),
}

/// A merge of two states that a fold can do for many rows at once.
#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Lists,
    /// Each state is a list in which repeats mean nothing, and a count.
    DistinctItems,
    /// Each state is a pair or None. The second wins if its first field compares so with the other's.
    Best(Ordering),
    /// Each state is a count, a mean and squared distances from it.
    Moments,
}

/// Whether a comparison holds when its left side is less, equal, greater, or NaN is involved.
#[derive(Clone, Copy, PartialEq)]
pub struct Outcomes([bool; 4]);

impl Outcomes {
    pub const LESS: Outcomes = Outcomes([true, false, false, false]);
    pub const AT_MOST: Outcomes = Outcomes([true, true, false, false]);
    pub const GREATER: Outcomes = Outcomes([false, false, true, false]);
    pub const AT_LEAST: Outcomes = Outcomes([false, true, true, false]);
    pub const EQUAL: Outcomes = Outcomes([false, true, false, false]);
    pub const NOT_EQUAL: Outcomes = Outcomes([true, false, true, true]);

    #[inline(always)]
    pub fn holds(self, ordering: Option<Ordering>) -> bool {
        self.0[ordering.map_or(3, |ordering| (ordering as i8 + 1) as usize)]
    }
}

/// How the column evaluator runs a function's lambda over the items of lists or options.
#[derive(Clone, Copy, PartialEq)]
pub enum Sweep {
    Map,
    FlatMap,
    Filter,
    Count,
    Exists,
    Forall,
    OrElse,
    /// `&&` or `||` with three values: either side decides it by being this.
    DecidedBy(bool),
}

/// What is asked of a map, a set or a list about its second argument.
#[derive(Clone, Copy, PartialEq)]
pub enum LookUp {
    Contains,
    Apply,
    Get,
    GetOrElse,
}

/// A function that the checker expands.
#[derive(Clone, Copy, PartialEq)]
pub enum Recipe {
    Summarize,
    JoinOn,
    JoinAsOf,
    Pivot,
    Unpivot,
    UnionByName,
    Window,
    DropNone,
    OfGroup(Aggregate),
    OfWindow(Neighbourhood),
    AddFields,
    DropFields,
    SelectFields,
    RenameFields,
    Descending,
    ParseJson,
    Printf,
}

/// What can be asked of a group.
#[derive(Clone, Copy, PartialEq)]
pub enum Aggregate {
    Count,
    Sum,
    Mean,
    Min,
    Max,
    Stdev,
    Correlation,
    Median,
    Quantile,
    CountDistinct,
    List,
    MinBy,
    MaxBy,
    Filter,
}

/// What can be asked of a window.
#[derive(Clone, Copy, PartialEq)]
pub enum Neighbourhood {
    RowNumber,
    Rank,
    DenseRank,
    Lag,
    Lead,
    SoFar,
    Last,
    Within,
    All,
}

/// What a window's frame makes of its rows' states. The result is of the same type as they are.
/// A program holds one as its number, which Scala's `WindowFrame` knows too.
#[derive(Clone, Copy, PartialEq)]
pub enum Slide {
    Merge,
    /// The states are lists, which are joined.
    Lists,
    /// The states are Doubles or None.
    Quantile,
    /// The states are pairs of a value or None, and a count, which becomes that of the distinct values.
    Distinct,
    /// The last state that is not None and that is the first of its ties.
    Latest,
}

impl Slide {
    /// By number.
    pub const ALL: [Slide; 5] = [Slide::Merge, Slide::Lists, Slide::Quantile, Slide::Distinct, Slide::Latest];
}
