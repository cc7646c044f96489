"""The role that one column suggests by itself. docs/data.md has these rules as a table."""

import numpy as np

from pairloom.data import cells
from pairloom.data.dataset import Dataset
from pairloom.data.hints import Hint, name_words
from pairloom.data.profiles import Profile, hardly_varies
from pairloom.data.schema import Role

MAX_CATEGORIES, FEW_LEVELS = 100, 20
DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d(:\d\d)?"
    r"|(\w+,? )?(\d\d?\w{0,2}[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"\w*\.?[ -]\d+\w*(,? \d{4})?)"
    r"(,?[ T]\d\d?:\d\d.*| ?[ap]m)?$"
)
COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])$"
NOT_WORDS = (
    r"(?i)^(\w+://\S+|\S+@\S+\.\w+)$|\.(png|jpe?g|gif|bmp|tiff?|webp|hei[cf]|avif)$"
    r"|^\[([-+\d.e,\s]|nan)+\]$"
)
"""An address, the name of a picture, or a vector."""
SEVERAL_WORDS = r"\S\s+\S|[a-z][,;|][A-Za-z]|[^\x00-\x7f]"
FLAGS = ([0, 1], [1, 2], [-1, 1])


def column_role(dataset: Dataset, name: str, profile: Profile) -> Role:
    if not profile.distinct:
        return Role.DISPLAY
    if not profile.numeric or name in dataset.categorical:
        return _role_of_words(dataset, name, profile)
    if profile.whole:
        return _role_of_whole_numbers(dataset, name, profile)
    words, leading = name_words(name), name == dataset.table.columns[0] and profile.varied == 1
    if leading and (words == "id" or (Hint.ID.fits(words) and _rises(profile))):
        return _id_if_unique(dataset, name)
    return Role.DISPLAY if _is_rounding_noise(profile) else Role.NUMBER


def _is_text(profile: Profile) -> bool:
    """Tell whether cells are varied phrases, in any script, rather than names or categories."""
    set_phrases = profile.distinct <= FEW_LEVELS and profile.text.duplicated(keep=False).all()
    if profile.numeric or set_phrases or profile.share(SEVERAL_WORDS) < 0.05:
        return False
    phrasing = profile.phrasing
    many = FEW_LEVELS if phrasing.words >= 5 else MAX_CATEGORIES
    varied = phrasing.count > many or (phrasing.varied > 0.5 and phrasing.count > 2)
    return varied and (phrasing.words >= 2.5 or (phrasing.words >= 1.5 and phrasing.shared > 0.5))


def repeats(profile: Profile, most: int = MAX_CATEGORIES) -> bool:
    return 1 < profile.distinct <= most and profile.varied <= 0.5


def _role_of_words(dataset: Dataset, name: str, profile: Profile) -> Role:
    words = name_words(name)
    if Hint.ID.fits(words):
        return _id_if_unique(dataset, name)
    if profile.share(DATE) > 0.8:
        return Role.DISPLAY
    # "liver rep 1" names a sample, but the subject of an e-mail is text.
    numbered = profile.varied == 1 and profile.share(r"\d") > 0.9
    if numbered and Hint.SUBJECT.fits(words):
        return _id_if_unique(dataset, name)
    if _is_text(profile) and profile.share(NOT_WORDS) < 0.8:
        return Role.DISPLAY if numbered and profile.phrasing.words < 3 else Role.TEXT
    return role_of_names(dataset, name, profile)


def role_of_names(dataset: Dataset, name: str, profile: Profile) -> Role:
    """Return the role of words that are not to be compared as text."""
    words = name_words(name)
    if _are_unique_codes(dataset, name, profile):
        return _id_if_unique(dataset, name)
    few = repeats(profile) or 1 < profile.distinct <= 3
    declared = name in dataset.categorical and (few or profile.distinct <= FEW_LEVELS)
    if not (declared or (few and profile.filled > 0.3)):
        return Role.DISPLAY
    design = Hint.DESIGN.fits(words) or Hint.DESIGN.ends(words)
    remarks = Hint.REMARKS.fits(words) and profile.filled < 0.9
    if design or remarks or profile.share(NOT_WORDS) > 0.8:
        return Role.DISPLAY
    return Role.CATEGORY


def _role_of_whole_numbers(dataset: Dataset, name: str, profile: Profile) -> Role:
    words, levels = name_words(name), profile.levels
    first, unique = name == dataset.table.columns[0], profile.varied == 1
    padded = profile.share(r"^0\d+$") > 0.05
    counter = _counts_rows(dataset, name, profile)
    # Unlike amounts, serial numbers are in order, or long and all of one length.
    long = _one_width(levels) and levels[0] >= (1e4 if first else 1e5)
    serial = counter or (first and _rises(profile)) or long
    numbered = Hint.NUMBERING.fits(words) and (serial or (first and words in ("no", "nr", "#")))
    measured_index = words == "index" and not (first or unique)
    named = Hint.ID.fits(words) or (Hint.SUBJECT.fits(words) and not measured_index)
    if named or (unique and (padded or numbered or Hint.JOINED_ID.fits(words))):
        return _id_if_unique(dataset, name)
    leading = first or words.startswith("unnamed 0")  # pandas' name for a first column
    if counter or (leading and _is_unnamed_index(dataset, words, profile)):
        return Role.DISPLAY
    if _is_date(words, profile) or (Hint.DESIGN.fits(words) and repeats(profile)):
        return Role.DISPLAY
    if padded or _are_codes(words, profile):
        return Role.CATEGORY if repeats(profile) else Role.DISPLAY
    return Role.DISPLAY if _is_rounding_noise(profile) else Role.NUMBER


def _id_if_unique(dataset: Dataset, name: str) -> Role:
    """Ids that repeat name something else, such as the patient whom a sample came from."""
    ids = cells.column_text(dataset, name)
    filled = ids[ids != ""]
    return Role.ID if filled.is_unique and len(filled) > len(ids) / 2 else Role.DISPLAY


def _are_unique_codes(dataset: Dataset, name: str, profile: Profile) -> bool:
    alone = len(dataset.table.columns) == 1 and dataset.vectors is None
    if alone or len(profile.text) < 3 or profile.varied < 1:
        return False
    if name == dataset.table.columns[0]:
        return profile.share(r"^\S+( \S+)?$") == 1
    return profile.share(r"^\S+$") == 1 and profile.share(r"\d") > 0.9


def _counts_rows(dataset: Dataset, name: str, profile: Profile) -> bool:
    """Spot row counters: also shuffled, with rows removed, or starting again for each group."""
    if np.ptp(profile.levels) < 6:
        short = name == dataset.table.columns[0] and len(profile.numbers) > 2
        return short and bool((np.diff(profile.numbers) == 1).all())
    if profile.varied < 1:
        steps = np.diff(cells.parse_numbers(dataset.table[name].iloc[:1000]))
        return bool(max(np.mean(steps == 1), np.mean(steps == -1)) > 0.7)
    numbers = cells.column_numbers(dataset, name)
    steps, ranked = np.diff(numbers), np.diff(np.sort(numbers))
    if (steps == steps[0]).all() and len(numbers) >= (7 if abs(steps[0]) == 1 else 30):
        return True
    # Amounts so crowded that many are 1 apart would also be equal, half as often.
    return bool(np.sum(ranked == 1) >= 12 * (1 + np.sum(ranked == 0)))


def _one_width(levels: np.ndarray) -> bool:
    return len(str(int(levels[0]))) == len(str(int(levels[-1])))


def _rises(profile: Profile) -> bool:
    return len(profile.numbers) > 2 and bool((np.diff(profile.numbers) > 0).all())


def _is_unnamed_index(dataset: Dataset, words: str, profile: Profile) -> bool:
    """pandas and R write their row index first and with no name, or with `X` the second time."""
    if profile.levels[0] < 0 or len(dataset.table.columns) < 2:
        return False
    if not Hint.UNNAMED.fits(words):
        return words == "x" and _rises(profile) and "y" not in map(str.lower, dataset.table)
    others_named = not Hint.UNNAMED.fits(name_words(dataset.table.columns[-1]))
    return _rises(profile) or (others_named and profile.varied > 0.2)


def _is_date(words: str, profile: Profile) -> bool:
    low, high = profile.levels[[0, -1]]
    if Hint.YEAR.fits(words) and low >= 1500 and high <= 2100:
        return True
    # Since 1970, in seconds to nanoseconds; or since 1900 in days, as spreadsheets count.
    epoch = any(low >= 6e8 * unit and high <= 2.5e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    days = "date" in words.split() and low >= 20_000 and high <= 60_000
    return (Hint.MOMENT.fits(words) and (epoch or days)) or (
        low > 1e7 and profile.share(COMPACT_DATE) == 1
    )


def _are_codes(words: str, profile: Profile) -> bool:
    levels = profile.levels
    if levels.tolist() in FLAGS and profile.varied <= 0.5:
        return True
    if levels[0] < 0 or len(levels) < 2:
        return False
    one_width = levels[0] >= 100 and _one_width(levels)
    if Hint.CODE.fits(words):
        return one_width or repeats(profile) or np.median(levels) >= 1000
    if Hint.KIND.fits(words):
        # Under "red channel", many different numbers are intensities.
        return profile.varied <= 0.5 and (" " not in words or len(levels) <= FEW_LEVELS)
    # A few long numbers, used over and over, that are far apart and not in round steps.
    scattered = np.ptp(levels) > 10 * len(levels) and (np.diff(levels) % 5).any()
    return bool(one_width and scattered and len(levels) <= FEW_LEVELS and profile.varied <= 0.1)


def _is_rounding_noise(profile: Profile) -> bool:
    """Spot a constant with rounding errors, such as a total of rounded shares."""
    levels = profile.levels
    if len(levels) < 2 or hardly_varies(levels):
        return len(levels) > 1
    usual = np.median(profile.numbers)
    off = np.abs(levels - usual).max() / abs(usual) if usual else np.inf
    few = len(levels) <= 7 and profile.varied <= 0.25
    if few and usual in (1, 100):
        # Rounding errs both ways. A purity or a saturation only falls short of 100.
        return bool(off < (0.025 if levels[0] < usual < levels[-1] else 0.0015))
    if few and not profile.whole and np.mean(profile.numbers == usual) > 0.5:
        return bool(off < 2e-4)
    return any(np.abs(levels / total - 1).max() < 1e-5 for total in (1, 100))
