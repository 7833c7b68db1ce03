# How the input layer came by a cue's frame and stamp.
bool has_floor                   # whether z = 0 of the header's frame is the floor
float64 offset                   # s that were added to the driver's stamp
float32 delay                    # s from the stamp to the data's arrival
