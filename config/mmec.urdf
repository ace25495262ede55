<?xml version="1.0"?>
<!-- A pan-tilt head with the camera on it, for robot_state_publisher. Lengths are those of a
     hobby servo bracket: measure your own. With a fixed camera, make mmec_base the parent in
     mmec_camera_joint. -->
<robot name="mmec">
  <material name="mmec_grey"><color rgba="0.3 0.3 0.3 1"/></material>
  <material name="mmec_red"><color rgba="0.8 0.1 0.1 1"/></material>

  <link name="mmec_base">
    <visual>
      <origin xyz="0 0 0.02"/>
      <geometry><cylinder radius="0.035" length="0.04"/></geometry>
      <material name="mmec_grey"/>
    </visual>
  </link>

  <!-- Positive to the left. -->
  <joint name="mmec_pan_joint" type="revolute">
    <parent link="mmec_base"/>
    <child link="mmec_pan"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.7854" upper="0.7854" effort="0.3" velocity="2.618"/>
  </joint>
  <link name="mmec_pan">
    <visual>
      <origin xyz="0 0 0.025"/>
      <geometry><box size="0.02 0.04 0.05"/></geometry>
      <material name="mmec_grey"/>
    </visual>
  </link>

  <!-- Positive upward. -->
  <joint name="mmec_tilt_joint" type="revolute">
    <parent link="mmec_pan"/>
    <child link="mmec_tilt"/>
    <origin xyz="0 0 0.06"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.7854" upper="0.7854" effort="0.3" velocity="2.618"/>
  </joint>
  <link name="mmec_tilt">
    <visual>
      <geometry><box size="0.04 0.06 0.025"/></geometry>
      <material name="mmec_grey"/>
    </visual>
  </link>

  <joint name="mmec_camera_joint" type="fixed">
    <parent link="mmec_tilt"/>
    <child link="mmec_camera_optical"/>
    <origin xyz="0.02 0 0" rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <link name="mmec_camera_optical"/>

  <!-- The beam leaves along x. -->
  <joint name="mmec_laser_joint" type="fixed">
    <parent link="mmec_tilt"/>
    <child link="mmec_laser"/>
    <origin xyz="0.02 0 -0.02"/>
  </joint>
  <link name="mmec_laser">
    <visual>
      <origin xyz="-0.015 0 0" rpy="0 1.5707963 0"/>
      <geometry><cylinder radius="0.006" length="0.03"/></geometry>
      <material name="mmec_red"/>
    </visual>
  </link>
</robot>
