//! The index of diagnostic codes. A released code keeps its name; `docs/diagnostics.md` explains each.

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }
        }
    };
}

codes! {
    Syntax = "syntax",
    Unclosed = "unclosed",
    ForeignSyntax = "foreign-syntax",
    LookAlike = "look-alike",
    MisspeltKeyword = "misspelt-keyword",
    BadLiteral = "bad-literal",
    TooLarge = "too-large",
    UnknownName = "unknown-name",
    DeclaredTwice = "declared-twice",
    Circular = "circular",
    TypeMismatch = "type-mismatch",
    WrongArguments = "wrong-arguments",
    Misplaced = "misplaced",
    NotAssignable = "not-assignable",
    MissingDeclaration = "missing-declaration",
    BadGrid = "bad-grid",
    WrongEngine = "wrong-engine",
    UnusableRule = "unusable-rule",
    OddCycle = "odd-cycle",
    BadSetting = "bad-setting",
    InputEnded = "input-ended",
    InputMismatch = "input-mismatch",
    InputLeftOver = "input-left-over",
    RowLength = "row-length",
    UnknownGlyph = "unknown-glyph",
    TileCount = "tile-count",
    InvalidInput = "invalid-input",
    Overflow = "overflow",
    DivisionByZero = "division-by-zero",
    NoValue = "no-value",
    BadValue = "bad-value",
    OutsideDomain = "outside-domain",
    RunawayLoop = "runaway-loop",
    Endless = "endless",
    ExampleFailed = "example-failed",
    FaultInMazec = "fault-in-mazec",
    EngineNotUsed = "engine-not-used",
    CannotGenerate = "cannot-generate",
    File = "file",
    Custom = "custom",
    Unused = "unused",
    OpenWall = "open-wall",
    UnboundedTime = "unbounded-time",
    ConstantCondition = "constant-condition",
    SlidesOffGrid = "slides-off-grid",
    UnreachableGoal = "unreachable-goal",
    OutOfRange = "out-of-range",
    InputAllowance = "input-allowance",
    Encoding = "encoding",
    GoalOffGrid = "goal-off-grid",
    ImpassableStart = "impassable-start",
    PackedDigits = "packed-digits",
    StraySpaces = "stray-spaces",
    CommaInWord = "comma-in-word",
    GoalInWall = "goal-in-wall",
    EmptyGoal = "empty-goal",
    NeverChanged = "never-changed",
    NeverPassable = "never-passable",
    CommentAsDivision = "comment-as-division",
    IdleTile = "idle-tile",
    IdleCosts = "idle-costs",
    OffsetAsCell = "offset-as-cell",
    HighEstimate = "high-estimate",
    FlooredDivision = "floored-division",
    LeastOfAnotherRoute = "least-of-another-route",
    LegalHabit = "legal-habit",
    MergedWeights = "merged-weights",
    SkippedBlankLine = "skipped-blank-line",
    HiddenField = "hidden-field",
}
