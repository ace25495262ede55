# ROS's tf2_msgs has no wheel. This builds the one message of it that mmec needs, to read /tf.
project(tf2_msgs C CXX)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
include(../fix_wheel_targets.cmake)

rosidl_generate_interfaces(${PROJECT_NAME} msg/TFMessage.msg DEPENDENCIES geometry_msgs)
set_property(TARGET tf2_msgs__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
ament_package()
