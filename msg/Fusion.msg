std_msgs/Header header
Attention[] attention
Maps map                         # the greatest of the tracklets' fusion maps, over the image; none if no image was looked at
