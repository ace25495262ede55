"""What depth adds to the picture: level surfaces, objects' 3D boxes, and spots to go to."""
