# How wrong the calibration in use may be.
float32 layout                   # the probability that the array is turned, mirrored or reordered
float32 timing                   # s, the root mean square of the error in the sensors' stamps
