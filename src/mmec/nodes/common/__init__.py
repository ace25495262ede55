"""What all nodes share: their life cycle, parameters, health, camera input and conversions."""
