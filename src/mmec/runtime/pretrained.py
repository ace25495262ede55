"""The default models' names on the hub. The launch file imports this, so it needs no library."""

DETR = "facebook/detr-resnet-50"
DINO = "facebook/dinov2-small"
OWL = "google/owlvit-base-patch32"
SAM = "facebook/sam2.1-hiera-tiny"
T5 = "google/flan-t5-small"
SIGLIP = "google/siglip-base-patch16-224"
WHISPER = "openai/whisper-base.en"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

REVISIONS = {
    DETR: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    DINO: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    OWL: "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    SAM: "de431c4043854a71d8101e17995dfe596bf101a5",
    T5: "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    SIGLIP: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    WHISPER: "911407f4214e0e1d82085af863093ec0b66f9cd6",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
