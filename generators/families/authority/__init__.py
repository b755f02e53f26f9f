from generators.families.authority.documents import Authority
from generators.families.authority.short import ShortAuthority
from generators.toolkit import Ladder

SHORT, DOCUMENTS = ShortAuthority(), Authority()
FAMILY = Ladder(
    "authority", "Revoked, quoted, superseded or planted statements that must not decide the case", SHORT, DOCUMENTS
)
