"""From words to reasoning steps."""
