# A track, which is one unbroken trajectory, and who is on it.
uint32 id                        # the track's; never exchanged, nor reused while the tracker runs
string name                      # an enrolled name, or empty
geometry_msgs/Point position     # of the mouth
geometry_msgs/Vector3 velocity
float64[9] covariance            # of the position, row by row
float32 speaking                 # probability; several people's may be high
bool has_floor                   # true for one person at most, and through their pauses
bool seen                        # whether the camera follows them now

uint32 person_id                 # who they are, from one track to the next; never reused while the tracker runs
builtin_interfaces/Time last_seen    # on this track; zero if never
builtin_interfaces/Time last_heard   # likewise
float32[4] box                   # the face's left, top, width and height in the driver's image; zeros unless seen
bool ignored                     # by mpt/ignore
float32 name_probability         # that the name is right; 0 with no name
bool other_voice                 # the voice that last came from their direction was someone else's
bool still_lips                  # and that is known because their lips don't move with it
bool has_orientation             # false while their face isn't seen well enough
geometry_msgs/Quaternion orientation # the head's, in the header's frame, with x out of the face and z up
float32 facing                   # the probability that they face the robot's camera; -1 if unknown
