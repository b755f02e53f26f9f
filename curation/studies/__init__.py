"""Which data helps: probes trained on several mixes, scored on one evaluation set and compared with error bars."""
