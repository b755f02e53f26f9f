from generators.families.lookup.documents import Lookup
from generators.families.lookup.short import ShortLookup
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortLookup(), Lookup()
FAMILY = Ladder("lookup", "One to four hops through notes, aliases and tables", SHORT, DOCUMENTS)
