# The progress, and then the result, of the latest enrolment.
uint8 LISTENING=0
uint8 SAVING=1
uint8 DONE=2
uint8 FAILED=3
uint8 CANCELLED=4
uint8 CLEARED=5                  # there is nothing to report: that voice is forgotten, or the sensors have stopped

string name
uint32 track                     # the one that the person is on
uint32 person_id
uint8 state
float32 progress                 # from 0 to 1
string message
