"""The measurements behind `mmec bench`."""
