# Something changed about one person, at the capture time in the stamp.
string ARRIVED="arrived"                    # someone who isn't known to have been here
string RETURNED="returned"                  # someone who was lost, with the person_id that they had
string NAMED="named"                        # they have been given a name, or have come with one
string BEGAN_SPEAKING="began_speaking"
string STOPPED_SPEAKING="stopped_speaking"  # after a pause of about 0.7 s, or when they are lost
string LOST="lost"                          # they are on no track

std_msgs/Header header
string kind                      # one of those
uint32 person_id
uint32 track                     # the one that they are on, or were last
string name                      # an enrolled name, or empty
geometry_msgs/Point position     # of the mouth, in the header's frame
