"""What a column's name suggests. A hint only chooses between roles that the cells allow."""

import re
from enum import Enum

NOT_AN_AMOUNT = r"(?!(n|num|number|no) |.* (of|per|on|in|at|to) )"
"""Keeps "days in store" and "lines of code" from passing for a store or a code."""


class Hint(Enum):
    """Each value matches a whole name, as lower-case words with one space between them."""

    UNNAMED = r"(column|unnamed|(index )?level)?[ \d]*"
    ID = r"(.* )?(id|uid|uuid|guid|barcode|accession|identifier|idx)|id( [^\W\d]+)+"
    SUBJECT = r"index|key|(row|sample|subject|patient|participant)( (name|no|nr|num|number|#))?"
    NUMBERING = (
        r"(.* )?(no|\w*nr|num|number|\w*nummer|n[uú]m[eé]ro|номер|\w*(编号|序号|番号)|#|row)"
        r"|rownames|record|case|customer|account|order|invoice|ticket|mrn"
    )
    JOINED_ID = r"\w*(?<!ac)(?<!lip)(?<![ou])id"
    CODE = NOT_AN_AMOUNT + (
        r"(.* )?(\w*code|zip|postal|plz|postleitzahl|fips|sku|phone)( (no|number))?"
    )
    KIND = NOT_AN_AMOUNT + (
        r"(.* )?(type|kind|category|group|region|zone|site|store|channel|department|dept|country"
        r"|state|ward|clinic|hospital|ethnicity|occupation|marital status)"
    )
    REMARKS = r"(.* )?(note|comment|remark)s?"
    DESIGN = NOT_AN_AMOUNT + (
        r"((.* )?(batch|plate|replicate|operator|technician|instrument)"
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
