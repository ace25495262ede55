"""Objects in the tolerance fan: proposals, their pointing prior and their features."""
