from generators.families.evidence.documents import Evidence
from generators.families.evidence.short import ShortEvidence
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortEvidence(), Evidence()
FAMILY = Ladder("evidence", "Whether the facts suffice, with the deciding fact present or missing", SHORT, DOCUMENTS)
