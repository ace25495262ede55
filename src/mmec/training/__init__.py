"""Training the correction model: wording, regions, the optimiser and validation."""
