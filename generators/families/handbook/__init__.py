from generators.families.handbook.documents import Handbook
from generators.families.handbook.short import ShortHandbook
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortHandbook(), Handbook()
FAMILY = Ladder("handbook", "Defined terms, clauses and amendments, up to a long layered policy", SHORT, DOCUMENTS)
