# Every confirmed track, at the capture time in the stamp.
std_msgs/Header header
Person[] people
bool hearing                     # whether audio has come lately
builtin_interfaces/Time remembers_since  # whoever was lost then or earlier has been forgotten
