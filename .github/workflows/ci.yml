name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  jazzy:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: docker build -f docker/Dockerfile -t mmec .
      - run: >-
          docker run --shm-size 1g mmec
          colcon test --paths . --event-handlers console_direct+ --return-code-on-test-failure
