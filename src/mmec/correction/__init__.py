"""VL-T5: what an utterance means, and which region a correction refers to."""
