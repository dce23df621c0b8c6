"""What a study trains, and in which order."""

from dataclasses import dataclass

from textattr.errors import InputError
from textattr.lexicon import DEFAULT_TOP, check_top
from textattr.methods.registry import METHODS, lookup
from textattr.seeds import checked_seed
from textattr.text.ngrams import LONGEST, Sizes, parse_sizes

# One fold is held out at a time, so this many seeds test every ad once.
FOLDS = 4
MOST_SEEDS = 20
# The learning curve trains on this many eighths of the training ads.
EIGHTHS = (1, 2, 4, 8)
_CURVE_METHODS = ("dr", "ca")


@dataclass(frozen=True)
class Trial:
    """One training. `reseeded` repeats one on the same ads with another seed."""

    method: str
    sizes: Sizes
    split: int
    eighths: int = 8
    reseeded: bool = False


@dataclass(frozen=True)
class Plan:
    """Each of the `seeds` has its own held-out ads and random start, all drawn from `seed`.

    No `methods` means all of them. A range of `ngrams` that starts at 1 is studied twice, as in
    the paper: as single words and as the whole range. `curve` adds the learning curve.
    """

    methods: tuple[str, ...] = ()
    ngrams: Sizes = (1, LONGEST)
    seeds: int = FOLDS
    seed: int = 0
    top: int = DEFAULT_TOP
    curve: bool = False

    def __post_init__(self) -> None:
        methods = self.methods.split(",") if isinstance(self.methods, str) else self.methods
        methods = tuple(dict.fromkeys(name.strip().lower() for name in methods)) or tuple(METHODS)
        for name in methods:
            lookup(name)
        object.__setattr__(self, "methods", methods)
        object.__setattr__(self, "ngrams", parse_sizes(self.ngrams))
        check_top(self.top)
        if not 1 <= self.seeds <= MOST_SEEDS:
            raise InputError(f"A study cannot have {self.seeds} seeds. Ask for 1 to {MOST_SEEDS}.")
        object.__setattr__(self, "seed", checked_seed(self.seed))

    @property
    def sizes(self) -> tuple[Sizes, ...]:
        return ((1, 1), self.ngrams) if self.ngrams[0] == 1 < self.ngrams[1] else (self.ngrams,)

    @property
    def curve_methods(self) -> tuple[str, ...]:
        chosen = tuple(name for name in self.methods if name in _CURVE_METHODS) or self.methods[:1]
        return chosen if self.curve else ()

    @property
    def trials(self) -> list[Trial]:
        """A whole table comes first, and each further seed then sharpens it."""
        splits = range(self.seeds)
        cells = [(method, sizes) for sizes in self.sizes for method in self.methods]
        trials = [Trial(*cell, split) for split in splits for cell in cells]
        trials += [Trial(*cell, 0, reseeded=True) for cell in cells if self.seeds > 1]
        return trials + [
            Trial(method, self.ngrams, split, eighths)
            for split in splits
            for eighths in EIGHTHS[:-1]
            for method in self.curve_methods
        ]
