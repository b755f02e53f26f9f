from generators.families.rules.documents import Rules
from generators.families.rules.short import ShortRules
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortRules(), Rules()
FAMILY = Ladder(
    "rules", 'Rules that join conditions with "and", "or" and "unless", up to random trees', SHORT, DOCUMENTS
)
