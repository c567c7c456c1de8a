"""Pages, sections and sentences that tell of the past or of plans, and so rightly name what does not exist."""

import re

from difflore.diffs.roles import role_of

_PAGE = re.compile(
    r"change-?_?logs?|(?<![a-z])(?:changes|history|news|releases?[-_ ]?notes?|relnotes|releases|what-?_?s[-_]?new"
    r"|migrat(?:e|ing|ion)|upgrad(?:e|ing)|deprecat\w+|breaking|blog|posts|announce\w*|archived?|legacy|roadmap|todo"
    r"|comparisons?"
    r"|adrs?|decisions?|rfcs?|proposals?|plans|postmortems?|versioned_docs|changesets?)(?![a-z])"
    r"|(?<![a-z\d])v?\d+\.(?:\d+|x)(?![a-z])|/v\d+\.\w+$|/v?[1-9]\d+/|(?:19|20)\d\d-\d\d-\d\d"
)
_HEADING = re.compile(
    r"\b(?:change-?log|changes|history|release notes|what.s new|new in|migrat(?:e|ing|ion)|upgrad(?:e|ing)"
    r"|deprecat\w+|removed|obsolete|breaking|legacy|old"
    r"|acknowledg\w+|credits|thanks|(?:third|3rd).party lib\w+)\b|^\W*(?:version |release |v)?\d+\.(?:\d+\.\d+|x\b)"
    r"|\b(?:version |release |v)\d+\.\d+",
    re.I,
)
_SENTENCE = re.compile(
    r"\b(?:deprecat\w+|(?:was|were|been|is now|are now) (?:removed|dropped|replaced|called|named)|renamed|no longer"
    r"|(?:removed|dropped) (?:in|since|as of)|formerly|previously|used to be|obsolete|superseded|replaces|replaced by"
    r"|(?:older|earlier|previous|prior|old) (?:\w+ )?(?:versions?|releases?|name)|version(?:changed|removed)"
    r"|(?:before|prior to|until|up to) (?:\w+ )?v?\d+\.\d|in favou?r of"
    r"|(?:not|n.t) (?:\w+ ){0,2}exists? (?:in|any)|(?-i:[Ii]n [A-Z]\w+ \d\b))|^\W+[\da-f]{7,40}\W*:",
    re.I,
)
# Chinese, Japanese, Korean, Russian, Spanish, Portuguese, French and German, in lower case.
_OTHER_HEADINGS = (
    "更新日志|更新日誌|变更|變更|迁移|遷移|升级|升級|弃用|棄用|废弃|変更履歴|更新履歴|移行|アップグレード|非推奨|廃止"
    "|변경 이력|변경 사항|마이그레이션|업그레이드|история изменений|список изменений|миграци|устаревш"
    "|migración|registro de cambios|obsoleto|migração|journal des modifications|obsolète|änderungsprotokoll|veraltet"
)
_OTHER_SENTENCES = (
    "弃用|棄用|废弃|已移除|已删除|已被移除|已被删除|更名|重命名为|不再|非推奨|廃止|削除されました|名前が変更|改名"
    "|더 이상|제거되었|삭제되었|변경되었|устарел|переименован|больше не|был удал|была удал|было удал"
    "|obsoleto|obsoleta| ya no |fue eliminad|se eliminó|renombrad|foi removid|renomead|descontinuad"
    "|obsolète|déprécié|été supprimé|renommé|veraltet|wurde entfernt|umbenannt|nicht mehr"
)


def _holds_any(text: str, phrases: str) -> bool:
    return any(map(text.lower().__contains__, phrases.split("|")))


def is_history_page(path: str) -> bool:
    return role_of(path) == "changelog" or bool(_PAGE.search(f"/{path.lower()}"))


def is_history_heading(title: str) -> bool:
    return bool(_HEADING.search(title)) or _holds_any(title, _OTHER_HEADINGS)


def tells_history(passage: str) -> bool:
    text = " ".join(passage.split())
    return bool(_SENTENCE.search(text)) or _holds_any(text, _OTHER_SENTENCES)
