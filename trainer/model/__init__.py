"""What a probe is made of, in its plain form: checkpoint, prompts, torso, adapter and heads."""
