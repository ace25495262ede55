# docker compose -f docker/compose.yaml up cpu (or cuda)
# MMEC_ARGS holds the launch arguments, such as "source:=topic image:=/camera/color/image_raw".
x-mmec: &mmec
  command: ros2 launch mmec laser_robot.launch.py ${MMEC_ARGS:-}
  network_mode: host # for ROS's discovery
  environment: [ROS_DOMAIN_ID, ROS_STATIC_PEERS, ROS_DISCOVERY_SERVER]
  init: true
  stop_signal: SIGINT
  volumes:
    - models:/home/ubuntu/.cache/mmec
    - objects:/home/ubuntu/.local/share/mmec
    - calibration:/home/ubuntu/.config/mmec
    - recordings:/home/ubuntu/recordings # for record:=/home/ubuntu/recordings
  # The camera, the head's port and the sound cards. Docker refuses a device that is not there.
  devices: ["${MMEC_CAMERA:-/dev/null}", "${MMEC_PORT:-/dev/zero}", "${MMEC_SOUND:-/dev/full}"]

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
  calibration:
  recordings:
