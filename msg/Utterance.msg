# One finished stretch of one person's speech, of under 30 s. The stamp is its end.
std_msgs/Header header
builtin_interfaces/Time start    # when the first sample was captured, about 0.3 s before the first word
builtin_interfaces/Time end      # and the last, about 0.2 s after the last word
uint32 track
uint32 person_id
string name                      # an enrolled name, or empty
geometry_msgs/Point position     # of the mouth at the end, in the header's frame
float32[] samples                # 16 kHz mono, between -1 and 1, with the other talkers and the noise suppressed
float32 facing                   # the mean probability that they faced the robot meanwhile; -1 if unknown
