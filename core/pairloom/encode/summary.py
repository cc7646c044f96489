"""What a study found. It is stored with the project, and is the diagnostics file, as JSON."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self, TypedDict


class Score(TypedDict):
    """One representation's ALC, and its AUC at each training size, with standard errors."""

    name: str
    alc: float
    error: float
    auc: list[float]
    auc_error: list[float]


class Ceiling(TypedDict):
    alc: float
    auc: list[float]


class ClassScore(TypedDict):
    name: str
    rows: int
    alc: dict[str, float]


class Growth(TypedDict):
    runs: int
    alc: float
    error: float


class SingleRun(TypedDict):
    run: int
    error: float
    purity: float
    alc: float


class SearchTrial(TypedDict):
    recipe: str
    steps: str
    clusters: int
    alc: float


class PairScore(TypedDict):
    name: str
    auc: float
    error: float


class PairEvidence(TypedDict):
    outcome: str
    verdict: str
    scores: list[PairScore]


ALWAYS_WRITTEN = ("label_column", "sizes", "ceiling", "scores", "notes")


@dataclass
class Summary:
    recipe: str
    parameters: dict[str, Any]
    method: str
    respects_pairs: bool
    stability: float
    outcome: str
    """The encoding "wins", "loses", is in a "tie" or is "unscored"."""
    verdict: str
    notes: list[str] = field(default_factory=list)

    label_column: str | None = None
    own_labels: str | None = None
    """Which of the expert's labels were scored on, in place of a column."""
    scored_rows: int | None = None
    sizes: list[int] = field(default_factory=list)
    ceiling: Ceiling | None = None
    scores: list[Score] = field(default_factory=list)
    """The encoding that the verdict is about comes last."""
    baseline: str | None = None
    """The principal components that were compared."""
    classes: list[ClassScore] = field(default_factory=list)
    growth: list[Growth] = field(default_factory=list)
    settles: int | None = None
    single_runs: list[SingleRun] = field(default_factory=list)
    search: list[SearchTrial] = field(default_factory=list)
    pairs: PairEvidence | None = None

    # What a project adds, to find the codes again and to tell when they are out of date.
    stamp: str | None = None
    data_key: str | None = None
    recoded_keys: list[str] = field(default_factory=list)
    """The keys of that same data, with other codes as its features or none."""
    answers_key: str | None = None
    settings_key: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Leave out the parts that this study does not have."""
        parts = asdict(self).items()
        return {k: v for k, v in parts if v not in (None, []) or k in ALWAYS_WRITTEN}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        if own := stored.get("own_labels"):  # these words are a key, and once said "locked"
            stored = stored | {"own_labels": own.replace("locked", "signed-off")}
        return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})
