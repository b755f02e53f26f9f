from generators.families.selection.documents import Selection
from generators.families.selection.short import ShortSelection
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortSelection(), Selection()
FAMILY = Ladder("selection", "Hard requirements, then priorities and tie-breaks", SHORT, DOCUMENTS)
