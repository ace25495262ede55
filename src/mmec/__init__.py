"""Multimodal error correction: "no, I meant this one", with a pointing gesture."""
