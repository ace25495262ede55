"""The page of `mmec label`: choose a frame, mark the object, and save the case."""
