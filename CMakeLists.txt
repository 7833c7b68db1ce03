cmake_minimum_required(VERSION 3.19)
project(mpt_ros)
include(cmake/wheels.cmake)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/*.msg srv/*.srv)
choose_generators()
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)

# rosidl has made a Python package of this name, and ament_python_install_package would collide with it.
install(DIRECTORY mpt_ros/ DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}" PATTERN "__pycache__" EXCLUDE)

# The command runs on the interpreter that built the package, so it finds that one's libraries.
configure_file(cmake/mpt.in mpt @ONLY)
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/mpt" DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config examples launch rviz systemd urdf DESTINATION share/${PROJECT_NAME} USE_SOURCE_PERMISSIONS PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
