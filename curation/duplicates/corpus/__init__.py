"""`curate dedup`: the same judgement over files too large to hold, read in shards on any engine."""
