"""What a column's name suggests. A hint only chooses between roles that the cells allow."""

import re
from enum import Enum


class Hint(Enum):
    """Each value matches a whole name, as lower-case words with one space between them."""

    UNNAMED = r"(column|unnamed|level)?[ \d]*"
    ID = r"(.* )?(id|uid|uuid|guid|barcode|accession|identifier|idx)|id( [^\W\d]+)+"
    SUBJECT = r"index|key|(row|sample|subject|patient|participant)( (name|no|nr|num|number|#))?"
    NUMBERING = r"(.* )?(no|nr|num|number|#)"
    JOINED_ID = r"\w*(?<!ac)(?<!lip)(?<![ou])id"
    CODE = r"(?!.* (of|per|on) )(.* )?(\w*code|zip|plz|sku|phone)( (no|number))?"
    KIND = (
        r"(?!(n|num|number|no) |.* (of|per) )(.* )?"
        r"(type|kind|category|group|region|zone|site|store|channel|department|country|state)"
    )
    DESIGN = (
        r"((?!.* (of|per) )(.* )?(batch|plate|replicate|operator|technician|instrument)"
        r"|well|rep|run|lane|study|fold|split) ?(name|id|no|nr|num|number|#)?"
    )
    YEAR = r"(?!.*\b(per|a) year)(.* )?(year|yr)( .*)?"
    MOMENT = r"(.* )?(date|time|timestamp|datetime|created|updated)( .*)?"
    LABEL = r"((true|known) )?(labels?|class|target|truth|y)( (name|id))?|.* (label|class|truth)"
    CLASSES = (
        r"((true|known) )?(intent|diagnosis|outcome|species|variety|topic|cluster)( name| id)?"
    )
    GROUPING = r"(category|type|group)( name| id)?"
    OUTCOME = r"quality|verdict|survived|churn"
    AXIS = r"(x )?(umap|t ?sne|map) ?[012xy]"

    def fits(self, words: str) -> bool:
        return re.fullmatch(self.value, words) is not None

    def ends(self, words: str) -> bool:
        return self.fits(words.rpartition(" ")[2])


def name_words(name: str) -> str:
    """Return "patient id" for `PatientID` or `patient_id`, and "id 2" for `ID2`."""
    parted = re.sub(r"([a-z])([A-Z])", r"\1 \2", name[:200])
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", parted.lower()))
