from generators.families.policy.documents import Policies
from generators.families.policy.short import ShortPolicies
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortPolicies(), Policies()
FAMILY = Ladder("policy", "Whether a short policy on returns, fees or limits grants a case", SHORT, DOCUMENTS)
