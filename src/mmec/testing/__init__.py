"""Stand-ins for what is round mmec, for its tests and benchmarks: people, devices and cameras."""
