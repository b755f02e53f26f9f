from generators.families.judge.documents import Judge
from generators.families.judge.short import ShortJudge
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortJudge(), Judge()
FAMILY = Ladder("judge", "Whether a response answers a request, with one planted defect or none", SHORT, DOCUMENTS)
