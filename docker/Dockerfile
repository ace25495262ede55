# From the repository's root: docker build -f docker/Dockerfile -t mmec .
# The image runs on a CPU or a GPU: torch's wheels bring CUDA. For a smaller, CPU-only image, give
# PyTorch's CPU index as --build-arg PIP_EXTRA_INDEX_URL=...
FROM ros:jazzy
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG PIP_EXTRA_INDEX_URL

WORKDIR /home/ubuntu/mmec
COPY package.xml .
RUN apt-get update \
    && apt-get install -y --no-install-recommends espeak-ng \
    && rosdep update --rosdistro jazzy \
    && rosdep install --from-paths . --ignore-src --default-yes \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o ubuntu -g ubuntu . ../.cache ../.cache/mmec \
        ../.local ../.local/share ../.local/share/mmec ../.config ../.config/mmec ../recordings \
    && usermod -aG dialout,video,audio ubuntu

USER ubuntu
COPY --chown=ubuntu . .
ENV PIP_NO_CACHE_DIR=1
# Fast DDS's shared memory passes no data between different users, and the host's nodes may be
# anybody's. Without it they reach the container through UDP.
RUN sed -i '/<userTransports>/s|<transport_id>shm</transport_id>||' config/fastdds_*.xml
RUN . /opt/ros/jazzy/setup.bash && make install

ENTRYPOINT ["/home/ubuntu/mmec/docker/entrypoint.sh"]
CMD ["ros2", "launch", "mmec", "laser_robot.launch.py"]
