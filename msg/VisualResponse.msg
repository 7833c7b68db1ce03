# What the camera saw at the stamp.
std_msgs/Header header
Tracklet[] tracklets
bool carried                     # the image wasn't looked at, so they are an earlier one's, as the camera points now

geometry_msgs/Pose camera_pose   # of the optical frame, in the header's frame
uint16[2] source_size            # width and height of the driver's image
uint16[2] size                   # of the image that was searched, which the rest describes
float64[4] intrinsics            # fx, fy, cx, cy
float64[] distortion
bool fisheye
Provenance provenance
