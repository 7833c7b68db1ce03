# A head that is followed from image to image, in the pixels of VisualResponse's camera.
uint32 id
float32[2] centre
float32 size                     # the face's height
float32[2] mouth
float32 face                     # the detector's score in this image, or 0
float32 faceless                 # seconds since a face was last found
float32 depth                    # metres, or 0 without a depth image
bool given                       # started from a box
float32[3] window                # the responses' square: x and y of its centre, and its side
Maps responses                   # at template scales 1 and 1.25
float32[] clothes                # the chest's red, green and blue over the face's brightness; empty unless both show
bool has_body                    # it shows no face, but a body has lately been found under it
bool picture                     # it has neither moved nor blinked, as on a poster
float32 opening                  # of the lips, in face heights; -1 unless they were read in this image
bool has_orientation
geometry_msgs/Quaternion orientation # the head's, in the header's frame, with x out of the face and z up
float32 facing                   # the probability that it faces the camera; -1 if unknown
