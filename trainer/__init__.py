"""Records in, probabilities out. The only package that imports torch."""

import logging

# transformers imports torchao, which then warns of optional GPU libraries and of its own deprecations.
logging.getLogger("torchao").addFilter(lambda record: "Failed to load" not in str(record.msg))
logging.getLogger("torch.utils._pytree").addFilter(lambda record: "register_constant" not in str(record.msg))
