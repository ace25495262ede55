"""Learned objects: their store, and finding them again."""
