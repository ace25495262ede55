cmake_minimum_required(VERSION 3.20)
project(mmec C CXX)

set(MMEC_PYTHON "" CACHE STRING "The Python that has mmec's dependencies; by default .venv's")
if(MMEC_PYTHON)
  set(python ${MMEC_PYTHON})
elseif(NOT SKBUILD AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/.colcon)
  set(python ${PROJECT_SOURCE_DIR}/.venv/bin/python)
else()
  set(python "/usr/bin/env python3")
endif()

if(SKBUILD)
  include(cmake/pip_build.cmake)
endif()

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_packages action_msgs builtin_interfaces std_msgs geometry_msgs sensor_msgs)
foreach(package IN LISTS message_packages)
  find_package(${package} REQUIRED)
endforeach()
include(cmake/fix_wheel_targets.cmake)

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})
# CMake refuses to export NumPy's headers from a .venv inside the checkout, and nothing needs them.
set_property(TARGET mmec__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

# The generated mmec.msg and mmec.srv share one Python package with src/mmec.
if(SKBUILD)
  # The wheel takes src/mmec itself, so that an editable install is live.
  install(CODE "file(REMOVE \"${PYTHON_INSTALL_DIR}/mmec/__init__.py\")")
else()
  install(DIRECTORY src/mmec/ DESTINATION ${PYTHON_INSTALL_DIR}/mmec PATTERN __pycache__ EXCLUDE)
  set(module cli.main)
  configure_file(cmake/program.in programs/mmec @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/programs/mmec DESTINATION bin)
endif()

foreach(node camera pointing regions correction reference dialog laser voice console recorder)
  set(module nodes.${node})
  configure_file(cmake/program.in programs/${node} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/programs/${node} DESTINATION lib/mmec)
endforeach()
install(DIRECTORY launch config DESTINATION share/mmec PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  find_package(launch_testing_ament_cmake QUIET)
  if(launch_testing_ament_cmake_FOUND)
    add_launch_test(tests/launch_file/test_laser_robot.py TIMEOUT 1800)
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
