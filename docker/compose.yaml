# docker compose -f docker/compose.yaml up cpu (or cuda)
# MMEC_ARGS holds the launch arguments, such as "source:=topic image:=/camera/color/image_raw".
x-mmec: &mmec
  command: ros2 launch mmec laser_robot.launch.py ${MMEC_ARGS:-}
  # ROS discovery, and frames through shared memory, need the host's network and IPC.
  network_mode: host
  ipc: host
  init: true
  stop_signal: SIGINT
  volumes:
    - models:/home/ubuntu/.cache/mmec
    - objects:/home/ubuntu/.local/share/mmec
  # devices: [/dev/video0, /dev/ttyACM0]

services:
  cpu:
    <<: *mmec
    build: {context: .., dockerfile: docker/Dockerfile, args: [PIP_EXTRA_INDEX_URL]}
  cuda:
    <<: *mmec
    profiles: [cuda]
    build: {context: .., dockerfile: docker/Dockerfile}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

volumes:
  models:
  objects:
