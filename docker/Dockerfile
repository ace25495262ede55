# From the repository's root: docker build -f docker/Dockerfile -t mmec .
# The image runs on a CPU or a GPU: torch's wheels bring CUDA. For a smaller, CPU-only image, give
# PyTorch's CPU index as --build-arg PIP_EXTRA_INDEX_URL=...
FROM ros:jazzy
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG PIP_EXTRA_INDEX_URL

WORKDIR /home/ubuntu/mmec
COPY package.xml .
RUN apt-get update \
    && rosdep update --rosdistro jazzy \
    && rosdep install --from-paths . --ignore-src --default-yes \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o ubuntu -g ubuntu . ../.cache ../.cache/mmec \
        ../.local ../.local/share ../.local/share/mmec \
    && usermod -aG dialout,video,audio ubuntu

USER ubuntu
COPY --chown=ubuntu . .
ENV PIP_NO_CACHE_DIR=1
RUN . /opt/ros/jazzy/setup.bash && make install

ENTRYPOINT ["/home/ubuntu/mmec/docker/entrypoint.sh"]
CMD ["ros2", "launch", "mmec", "laser_robot.launch.py"]
