"""Photos, videos, devices and bags as one stream of frames and utterances."""
