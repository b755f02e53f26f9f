from generators.families.routing.documents import Routing
from generators.families.routing.short import ShortRouting
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortRouting(), Routing()
FAMILY = Ladder(
    "routing", "Which team or tool takes a message, with overlaps, exceptions and a catch-all", SHORT, DOCUMENTS
)
