from generators.families.probability.documents import Probability
from generators.families.probability.short import ShortProbability
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortProbability(), Probability()
FAMILY = Ladder("probability", "Counts and base rates, with exact soft targets", SHORT, DOCUMENTS)
