# Builds a stand-in for an interface package that PyPI lacks. Only the pip route uses these.
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/wheels.cmake)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(${dependency} REQUIRED)
file(GLOB messages RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/*.msg)
choose_generators()
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES ${dependency})
ament_package()
